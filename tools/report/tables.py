# SPDX-License-Identifier: MIT
"""The tables and sentences that the terminal and the page both show."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

from .diff import Diff
from .profile import Code, Line, Profile, Time
from .words import base_name, counted, duration, source_line

_NESTING = " > "
_DEEPEST_LABEL = 8
_DOUBTFUL_SHARE = 0.5


@dataclass(frozen=True)
class Row:
    cells: list[str]
    subject: str
    share: float | None = None
    stage: str = ""
    depth: int = 0
    source: str = ""
    verdict: str = ""
    code: Code | None = None  # whose listing the row leads to


@dataclass(frozen=True)
class Table:
    columns: list[str]
    subject: str
    rows: list[Row]
    left_out: int = 0


def _share(cycles: float, total: float) -> float:
    return cycles / total if total else 0


def _time_cells(time: Time, unit: str) -> list[str]:
    if not time.invocations:
        return [duration(time.cycles, unit), "-", "-"]
    each = duration(time.cycles / time.invocations, unit)
    return [duration(time.cycles, unit), f"{time.invocations:,}", each]


def heading(profile: Profile) -> str:
    return "Shader time" if profile.unit == "ns" else f"Shader time, in {profile.unit}"


def caveats(profile: Profile) -> list[str]:
    texts = []
    if True in profile.with_checks:
        part = " in some of these times" if False in profile.with_checks else ""
        texts.append(f"checks included{part} (MESA_GPU_AV=time leaves them out)")
    if missed := sum(profile.only_in_frames.values()):
        texts.append(
            f"{duration(missed, profile.unit)} is known only from frames, and not by shader: "
            "those times are written when the program ends"
        )
    doubt = sum(line.uncertainty for code in profile.codes.values() for line in code.lines.values())
    if doubt > profile.total * _DOUBTFUL_SHARE:
        texts.append(
            "many lines take less time than reading the clock, so these figures are rough; "
            "MESA_GPU_AV=time gives better totals"
        )
    return texts


def stages(profile: Profile) -> Table:
    rows, total = [], profile.total
    for stage, cycles in sorted(profile.stage_cycles().items(), key=lambda item: -item[1]):
        # Frames count no invocations.
        time = Time(cycles) if stage in profile.only_in_frames else profile.stages[stage]
        cells = _time_cells(time, profile.unit)
        rows.append(Row(cells, stage or "unknown", _share(cycles, total), stage))
    return Table(["total", "invocations", "each"], "stage", rows)


def shaders(profile: Profile, top: int) -> Table:
    rows, total = [], profile.total
    for shader in heapq.nlargest(top, profile.shaders.values(), lambda shader: shader.time.cycles):
        cells, share = _time_cells(shader.time, profile.unit), _share(shader.time.cycles, total)
        rows.append(Row(cells, shader.title, share, shader.code.stage, code=shader.code))
    return Table(["total", "invocations", "each"], "shader", rows, len(profile.shaders) - len(rows))


def uncertainty(line: Line, unit: str) -> str:
    return duration(line.uncertainty, unit) if line.uncertainty else "-"


def lines(profile: Profile, top: int) -> Table:
    codes, rows, total = profile.codes.values(), [], profile.total
    everything = ((code, where, line) for code in codes for where, line in code.lines.items())
    for code, where, line in heapq.nlargest(top, everything, lambda item: item[2].cycles):
        cells = [duration(line.cycles, profile.unit), uncertainty(line, profile.unit)]
        subject = str(where._replace(file=base_name(where.file)))
        subject += f" ({code.stage} {code.digest[:8]})" if where.file else f" of {code.title}"
        share, source = _share(line.cycles, total), source_line(line.source).strip()
        rows.append(
            Row([*cells, f"{line.hits:,}"], subject, share, code.stage, source=source, code=code)
        )
    count = sum(len(code.lines) for code in codes)
    return Table(["total", "+/-", "hits"], "line", rows, count - len(rows))


def labels(profile: Profile, top: int) -> Table:
    """A label's time includes that of the labels inside it."""
    times: dict[tuple[str, ...], float] = {}
    for label, cycles in profile.labels.items():
        path = tuple(label.split(_NESTING, _DEEPEST_LABEL))
        for depth in range(1, len(path) + 1):
            times[path[:depth]] = times.get(path[:depth], 0) + cycles
    frames = profile.frames
    if times and (rest := frames.total - sum(profile.labels.values())) > 0:
        times["(no label)",] = rest

    # No label costs more than the one around it, so the costliest make a whole tree.
    inside: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for path in heapq.nlargest(top, times, lambda path: (times[path], -len(path))):
        inside.setdefault(path[:-1], []).append(path)

    def walk(outer: tuple[str, ...]) -> Iterator[Row]:
        for path in inside.get(outer, []):
            cells = [duration(times[path] / count, profile.unit) for count in (1, frames.count)]
            yield Row(cells, path[-1], _share(times[path], frames.total), depth=len(outer))
            yield from walk(path)

    rows = list(walk(()))
    return Table(["total", "a frame"], "label", rows, len(times) - len(rows))


def frame_times(profile: Profile) -> Table:
    frames = profile.frames
    rows = [
        Row([duration(times.percentile(percent), unit) for percent in (50, 95, 99, 100)], subject)
        for times, unit, subject in (
            (frames.shader_time, profile.unit, "shader time"),
            (frames.wall_time, "ns", "wall-clock time"),
        )
        if times.count
    ]
    return Table(["median", "95%", "99%", "slowest"], f"of {counted(frames.count, 'frame')}", rows)


def slowest_frames(profile: Profile) -> Table:
    rows = []
    for frame in profile.frames.slowest():
        subject = f"frame {frame.number}"
        if len(profile.frames.series) > 1:
            subject += f" of {frame.log}"
        if costliest := ", ".join(filter(None, [frame.stage, frame.label])):
            subject += f", led by {costliest}"
        rows.append(Row([duration(frame.total, profile.unit)], subject))
    return Table(["time"], "slowest frames", rows)


def changes(diff: Diff, top: int) -> Table:
    # What changed comes before what did not, however small it is.
    ordered = sorted(diff.changes, key=lambda change: diff.verdict(change) == "same")
    rows = []
    for change in ordered[:top]:
        values = change.old, change.new, *change.totals
        cells = [diff.verdict(change), "-" if change.percent is None else f"{change.percent:+.1f}%"]
        cells += ["-" if value is None else duration(value, change.unit) for value in values]
        subject = change.subject + ("" if change.unit == "ns" else f", in {change.unit}")
        rows.append(Row(cells, subject, verdict=cells[0]))
    columns = ["", "change", "old each", "new each", "old total", "new total"]
    return Table(columns, "what", rows, len(ordered) - len(rows))
