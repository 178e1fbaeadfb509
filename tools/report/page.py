# SPDX-License-Identifier: MIT
"""The report as one HTML file, which fetches nothing."""

import base64
import hashlib
import math
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from . import chart, flame, heat, listing, tables, words
from .cost import INSTRUCTIONS
from .diff import Diff
from .findings import Site
from .profile import Code, Place, Profile, Rooms
from .run import Run

_TEMPLATES = Path(__file__).parent / "templates"

_ROWS = 1000
_HOT_LINES = 200
_FINDINGS = 1000
_HEAT_MAPS = 100
_LISTINGS = 500
# The costliest shader's listing has this many measured lines.  The nth has 1/n of it, or the least.
_MOST_LINES, _LEAST_LINES = 2000, 30

_STAGES = (
    "fragment vertex compute geometry tess_ctrl tess_eval task mesh "
    "raygen any_hit closest_hit miss intersection callable"
)


@dataclass(frozen=True)
class _Part:
    """What the page shows of one profile."""

    profile: Profile
    charts: list[chart.Chart]
    flames: list[flame.Flame]


@dataclass(frozen=True)
class _Source:
    listing: listing.Listing
    columns: tables.Columns


def _part(profile: Profile) -> _Part:
    series = profile.frames.series.values() if profile.frames.total else ()
    measures = [profile.measure]
    if profile.has_counts and profile.measure.is_time:
        measures.append(INSTRUCTIONS)
    flames = [graph for measure in measures if (graph := flame.build(profile, measure))]
    return _Part(profile, [chart.build(frames, profile.unit) for frames in series], flames)


def _sources(run: Run, directory: Path | None) -> tuple[list[_Source], int]:
    """Return the listings of shaders with findings or lines, and how many more there are."""
    sites: dict[tuple[str, str], list[Site]] = {}
    for site in run.findings.ranked():
        if site.line or site.spirv_offset:
            sites.setdefault((site.text("stage"), site.text("shader")), []).append(site)

    wanted: list[tuple[Code, tables.Columns]] = []
    for profile in run.profiles.values():
        columns = tables.Columns(profile)
        codes = [code for key, code in profile.codes.items() if code.lines or key in sites]
        codes.sort(key=lambda code: -columns.share(code.line_cost))
        wanted += [(code, columns) for code in codes]
    unmeasured = tables.Columns(Profile("", Rooms.empty()))
    for key, (site, *_) in sites.items():
        if not any(key in profile.codes for profile in run.profiles.values()):
            wanted.append((Code(*key, site.text("name"), site.text("file")), unmeasured))

    sources = []
    for rank, (code, columns) in enumerate(wanted[:_LISTINGS], 1):
        found, embedded = sites.get((code.stage, code.digest), []), run.sources.get(code.digest, {})
        most_lines = max(_MOST_LINES // rank, _LEAST_LINES)
        built = listing.build(code, columns.measure, found, embedded, directory, most_lines)
        sources.append(_Source(built, columns))
    return sources, len(wanted) - len(sources)


class _Anchors:
    """The ids of listings and of their rows."""

    def __init__(self, sources: list[_Source]) -> None:
        self._ids: dict[tuple[Code, Place | None], str] = {}
        self._codes: dict[tuple[str, str], Code] = {}
        for number, source in enumerate(sources, 1):
            code = source.listing.code
            self._ids[code, None] = f"source-{number}"
            self._codes.setdefault((code.stage, code.digest), code)
            rows = (row for section in source.listing.sections for row in section.rows)
            for index, row in enumerate(rows):
                if row.line or row.sites:
                    self._ids[code, row.place] = f"s{number}-{index}"

    def exact(self, code: Code | None, place: Place | None = None) -> str:
        return self._ids.get((code, place), "") if code else ""

    def nearest(self, code: Code | None, place: Place | None) -> str:
        return self.exact(code, place) or self.exact(code)

    def of_site(self, site: Site) -> str:
        code = self._codes.get((site.text("stage"), site.text("shader")))
        if site.line:
            return self.exact(code, Place(site.text("file"), site.line, 0))
        return self.exact(code, Place("", 0, site.spirv_offset))


def _heat_frames(run: Run) -> dict[tuple[Path, int], list[heat.Rendering]]:
    """The latest frame comes first, since early ones often show a loading screen."""
    frames: dict[tuple[Path, int], list[heat.Rendering]] = {}
    for shown in sorted(run.heat.maps, key=lambda shown: -shown.frame)[:_HEAT_MAPS]:
        try:
            rendering = heat.render(shown)
        except heat.Damaged as reason:
            run.skips.add(shown.log, shown.log_line, f"a heat map whose planes {reason}")
        else:
            frames.setdefault((shown.log, shown.frame), []).append(rendering)
    for renderings in frames.values():
        renderings.sort(key=lambda rendering: -rendering.cycles)
    return frames


def _sort_key(value: float | None) -> str:
    return "" if value is None else "Infinity" if value == math.inf else f"{value:.12g}"


def _printable(value: object) -> object:
    """Escaping keeps a value from being markup.  This keeps it from reordering its neighbours."""
    if isinstance(value, float):
        return round(value, 4)
    return value if isinstance(value, Markup) else words.visible(str(value))


def _colour(stage: str) -> str:
    stages = _STAGES.split()
    return f"c{stages.index(stage) % 8}" if stage in stages else "plain"


def render(run: Run, diff: Diff | None, directory: Path | None) -> str:
    findings = run.findings.grouped()
    sources, more_sources = _sources(run, directory)
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        colour=_colour, duration=words.duration, counted=words.counted, sort_key=_sort_key
    )
    environment.globals.update(
        tables=tables, anchors=_Anchors(sources), WIDTH=chart.WIDTH, HEIGHT=chart.HEIGHT
    )
    return environment.get_template("page.html").render(
        run=run,
        diff=diff,
        parts=[_part(profile) for profile in run.profiles.values()],
        sources=sources,
        more_sources=more_sources,
        heat_frames=_heat_frames(run),
        more_heat_maps=len(run.heat.maps[_HEAT_MAPS:]),
        findings=findings[:_FINDINGS],
        more_findings=len(findings[_FINDINGS:]),
        # The page's policy lets only the script with this hash run.
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        ROWS=_ROWS,
        HOT_LINES=_HOT_LINES,
    )
