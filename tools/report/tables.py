# SPDX-License-Identifier: MIT
"""The tables and sentences that the terminal and the page both show."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from . import calls
from .changes import Change, signed
from .cost import INSTRUCTIONS, Cost, Measure
from .diff import Diff
from .passes import Labels, Work
from .profile import Code, Place, Profile
from .reader import COUNTS
from .words import base_name, counted, duration, is_made_up, source_line

_DOUBTFUL_SHARE = 0.5


class Cell(NamedTuple):
    text: str = "-"
    value: float | None = None  # to sort by


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    subject: str
    share: float | None = None
    stage: str = ""
    depth: int = 0
    source: str = ""
    verdict: str = ""
    code: Code | None = None  # whose listing the row leads to
    place: Place | None = None  # and where in it


@dataclass(frozen=True)
class Table:
    columns: list[str]
    subject: str
    rows: list[Row]
    left_out: int = 0


def _share(part: float, total: float) -> float:
    return part / total if total else 0


def _cell(measure: Measure, value: float | None) -> Cell:
    return Cell() if value is None else Cell(measure.text(value), value)


def _number(number: int) -> Cell:
    return Cell(f"{number:,}", number)


class Columns:
    """The figures that a profile has for its shaders and lines."""

    def __init__(self, profile: Profile) -> None:
        total = profile.total
        self.measure, self._time = profile.measure, profile.time
        self._whole = self.measure.of(total)
        self._timed_shaders = profile.has_time or not profile.has_counts
        self._timed_lines = self.measure.is_time
        counts = map(Measure, COUNTS) if profile.has_counts else ()
        self._counts = [count for count in counts if count == INSTRUCTIONS or count.of(total)]

        names = [count.name for count in self._counts] + ["lanes"] * profile.has_counts
        time = "time" if profile.has_counts else "total"
        self.of_shaders = [time] * self._timed_shaders + names + ["invocations", "each"]
        self.of_lines = [time, "+/-"] * self._timed_lines + names + ["hits"]

    def share(self, cost: Cost) -> float:
        return _share(self.measure.of(cost), self._whole)

    def _count_cells(self, cost: Cost) -> list[Cell]:
        cells = [_cell(count, count.of(cost)) for count in self._counts]
        lanes = Cell() if cost.lanes is None else Cell(f"{cost.lanes:.0%}", cost.lanes)
        return [*cells, lanes] if cells else []

    def shader_cells(self, cost: Cost) -> list[Cell]:
        cells = [_cell(self._time, cost.cycles)] * self._timed_shaders + self._count_cells(cost)
        if not cost.hits:
            return [*cells, Cell(), Cell()]
        return [*cells, _number(cost.hits), _cell(self.measure, self.measure.of(cost) / cost.hits)]

    def line_cells(self, cost: Cost) -> list[Cell]:
        times = [_cell(self._time, cost.cycles), _cell(self._time, cost.uncertainty or None)]
        return times * self._timed_lines + self._count_cells(cost) + [_number(cost.hits)]

    def function_columns(self) -> list[str]:
        others = [count.name for count in self._counts if count != self.measure]
        return ["total", "self", *others] + ["lanes"] * bool(self._counts)

    def function_cells(self, function: calls.Function) -> list[Cell]:
        cells = [_cell(self.measure, self.measure.of(c)) for c in (function.total, function.own)]
        return cells + self._count_cells(function.total)[not self._timed_lines :]


def heading(profile: Profile) -> str:
    if not profile.measure.is_time:
        return "Shader instructions"
    return "Shader time" if profile.unit == "ns" else f"Shader time, in {profile.unit}"


def caveats(profile: Profile) -> list[str]:
    texts = []
    if True in profile.with_checks:
        part = " in some of these times" if False in profile.with_checks else ""
        texts.append(f"checks included{part} (MESA_GPU_AV=time leaves them out)")
    if profile.has_counts and profile.has_time:
        texts.append("times include the cost of counting (MESA_GPU_AV=time leaves it out)")
    if profile.has_counts and profile.uncounted:
        texts.append("some shaders have times but no counts")
    if missed := sum(profile.only_in_frames.values()):
        texts.append(
            f"{duration(missed, profile.unit)} is known only from frames, and not by shader: "
            "the log ends before those records"
        )
    doubt = sum(code.line_cost.uncertainty for code in profile.codes.values())
    if doubt > profile.total.cycles * _DOUBTFUL_SHARE:
        texts.append(
            "many lines take less time than reading the clock, so their times are rough; "
            "MESA_GPU_AV=counts is exact, and MESA_GPU_AV=time gives truer totals"
        )
    return texts


def stages(profile: Profile) -> Table:
    columns, costs = Columns(profile), profile.stage_costs()
    rows = [
        Row(columns.shader_cells(cost), stage or "unknown", columns.share(cost), stage)
        for stage, cost in sorted(costs.items(), key=lambda item: -columns.share(item[1]))
    ]
    return Table(columns.of_shaders, "stage", rows)


def shaders(profile: Profile, top: int) -> Table:
    columns, rows = Columns(profile), []
    for shader in heapq.nlargest(top, profile.shaders.values(), lambda s: columns.share(s.cost)):
        cells, share = columns.shader_cells(shader.cost), columns.share(shader.cost)
        rows.append(Row(cells, shader.title, share, shader.code.stage, code=shader.code))
    return Table(columns.of_shaders, "shader", rows, len(profile.shaders) - len(rows))


def functions(profile: Profile, top: int) -> Table:
    """An entry point's total is its shader's, so it ranks by its own cost."""
    columns, found, rows = Columns(profile), calls.functions(profile), []
    found = [function for function in found if columns.share(function.total)]
    if all(function.is_entry for function in found):
        found = []

    def rank(function: calls.Function) -> float:
        return columns.share(function.own if function.is_entry else function.total)

    for function in heapq.nlargest(top, found, rank):
        code = max(function.codes.items(), key=lambda item: columns.share(item[1]))[0]
        own = (where for where, line in code.lines.items() if line.function == function.name)
        cells, share = columns.function_cells(function), rank(function)
        title = function.title + ", itself" * function.is_entry
        rows.append(Row(cells, title, share, code.stage, code=code, place=min(own, default=None)))
    return Table(columns.function_columns(), "function", rows, len(found) - len(rows))


def _line_title(code: Code, where: Place) -> str:
    if where.file and not is_made_up(where.file, code.digest):
        return f"{where._replace(file=base_name(where.file))} ({code.stage} {code.digest[:8]})"
    return f"{where._replace(file='')} of {code.title}"


def lines(profile: Profile, top: int) -> Table:
    columns, rows = Columns(profile), []
    ran = [
        (code, where, line)
        for code in profile.codes.values()
        for where, line in code.lines.items()
        if line.hits or line.cycles or line.instructions
    ]
    for code, where, line in heapq.nlargest(top, ran, lambda item: columns.share(item[2])):
        cells, title = columns.line_cells(line), _line_title(code, where)
        share, source = columns.share(line), source_line(line.source).strip()
        rows.append(Row(cells, title, share, code.stage, source=source, code=code, place=where))
    return Table(columns.of_lines, "line", rows, len(ran) - len(rows))


def _time_columns(profile: Profile) -> list[str]:
    return ["total", "a frame"] if profile.frames.count else ["total"]


def _time_cells(profile: Profile, cycles: float) -> list[Cell]:
    return [_cell(profile.time, cycles / count) for count in (1, profile.frames.count) if count]


def labels(profile: Profile, top: int) -> Table:
    total = profile.passes.total
    times = profile.passes.by_label() if total else {}

    # No label costs more than the one around it, so the costliest make a whole tree.
    inside: dict[Labels, list[Labels]] = {}
    for path in heapq.nlargest(top, times, lambda path: (times[path], -len(path))):
        inside.setdefault(path[:-1], []).append(path)

    def walk(outer: Labels) -> Iterator[Row]:
        for path in inside.get(outer, []):
            cells = _time_cells(profile, times[path])
            yield Row(cells, path[-1], _share(times[path], total), depth=len(outer))
            yield from walk(path)

    rows = list(walk(()))
    return Table(_time_columns(profile), "label", rows, len(times) - len(rows))


def _work(profile: Profile, subject: str, works: dict[str, Work], top: int) -> Table:
    total = profile.passes.total
    rows = [
        Row([*_time_cells(profile, work.cycles), _number(work.draws)], name, work.cycles / total)
        for name, work in heapq.nlargest(top, works.items(), lambda item: item[1].cycles)
        if total
    ]
    return Table([*_time_columns(profile), "commands"], subject, rows, len(works) - len(rows))


def passes(profile: Profile, top: int) -> Table:
    return _work(profile, "render pass", profile.passes.by_pass(), top)


def commands(profile: Profile, top: int) -> Table:
    return _work(profile, "command", profile.passes.by_command(), top)


def frame_times(profile: Profile) -> Table:
    frames = profile.frames
    rows = [
        Row([_cell(measure, times.percentile(percent)) for percent in (50, 95, 99, 100)], subject)
        for times, measure, subject in (
            (frames.shader_time, profile.time, "shader time"),
            (frames.wall_time, Measure("time", "ns"), "wall-clock time"),
        )
        if times.percentile(100)
    ]
    return Table(["median", "95%", "99%", "slowest"], f"of {counted(frames.count, 'frame')}", rows)


def slowest_frames(profile: Profile) -> Table:
    rows = []
    for frame in profile.frames.slowest() if profile.frames.total else ():
        subject = f"frame {frame.number}"
        if len(profile.frames.series) > 1:
            subject += f" of {frame.log}"
        if costliest := ", ".join(filter(None, [frame.stage, frame.label])):
            subject += f", led by {costliest}"
        rows.append(Row([_cell(profile.time, frame.total)], subject))
    return Table(["time"], "slowest frames", rows)


def _change_row(change: Change) -> Row:
    measure, percent, noise = change.measure, change.percent, change.noise
    cells = [Cell(change.verdict), Cell() if percent is None else Cell(signed(percent), percent)]
    if percent is not None and 0 < noise < math.inf:
        cells.append(Cell(f"{noise:,.0f}%", noise))
    else:
        cells.append(Cell())
    for figure in change.each, change.total:
        cells += [_cell(measure, figure.old), _cell(measure, figure.new)]

    subject = change.subject if measure.is_time else f"{measure.name} of {change.subject}"
    subject += f", in {measure.unit}" if measure.unit not in ("", "ns") else ""
    return Row(cells, subject, verdict=change.verdict)


def changes(diff: Diff, top: int) -> Table:
    # What changed comes before what did not, however small it is.
    ordered = sorted(diff.changes, key=lambda c: (not c.is_summary, c.verdict == "same"))
    rows = list(map(_change_row, ordered[:top]))
    columns = ["", "change", "noise", "old each", "new each", "old total", "new total"]
    return Table(columns, "what", rows, len(ordered) - len(rows))
