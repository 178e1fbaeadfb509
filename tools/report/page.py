# SPDX-License-Identifier: MIT
"""The report as one HTML file, which has no script and fetches nothing."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from . import chart, listing, tables, words
from .diff import Diff
from .findings import Site
from .profile import Code, Profile
from .run import Run

_ROWS = 100
_HOT_LINES = 6
_FINDINGS = 1000
_LISTINGS = 50

_STAGES = (
    "fragment vertex compute geometry tess_ctrl tess_eval task mesh "
    "raygen any_hit closest_hit miss intersection callable"
)


@dataclass(frozen=True)
class _Part:
    """What the page shows of one profile."""

    profile: Profile
    charts: list[chart.Chart]
    listings: list[listing.Listing]
    unlisted: int


def _part(run: Run, profile: Profile, sites: list[Site], directory: Path | None) -> _Part:
    by_code: dict[tuple[str, str], list[Site]] = {}
    for site in sites:
        if site.line:
            by_code.setdefault((site.text("stage"), site.text("shader")), []).append(site)

    codes = [code for code in profile.codes.values() if code.lines]
    codes.sort(key=lambda code: -code.line_cycles)
    listings = [
        listing.build(
            code,
            by_code.get((code.stage, code.digest), []),
            run.sources.get(code.digest, {}),
            directory,
        )
        for code in codes[:_LISTINGS]
    ]
    charts = [chart.build(series, profile.unit) for series in profile.frames.series.values()]
    return _Part(profile, charts, listings, len(codes) - len(listings))


def _printable(value: object) -> object:
    """Escaping keeps a value from being markup.  This keeps it from reordering its neighbours."""
    if isinstance(value, float):
        return round(value, 2)
    return value if isinstance(value, Markup) else words.visible(str(value))


def _colour(stage: str) -> str:
    stages = _STAGES.split()
    return f"c{stages.index(stage) % 8}" if stage in stages else "plain"


def render(run: Run, diff: Diff | None, directory: Path | None) -> str:
    findings = run.findings.grouped()
    sites = run.findings.ranked()
    parts = [_part(run, profile, sites, directory) for profile in run.profiles.values()]
    codes = [shown.code for part in parts for shown in part.listings]
    anchors: dict[Code, str] = {code: f"source-{n}" for n, code in enumerate(codes, 1)}

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(colour=_colour, duration=words.duration, counted=words.counted)
    environment.globals.update(
        tables=tables, anchors=anchors, WIDTH=chart.WIDTH, HEIGHT=chart.HEIGHT
    )
    return environment.get_template("page.html").render(
        run=run,
        diff=diff,
        parts=parts,
        findings=findings[:_FINDINGS],
        more_findings=len(findings[_FINDINGS:]),
        ROWS=_ROWS,
        HOT_LINES=_HOT_LINES,
    )
