# SPDX-License-Identifier: MIT
"""The report for a terminal."""

from collections.abc import Iterable, Iterator

from . import tables
from .diff import Diff
from .findings import Finding
from .profile import Profile
from .run import Run
from .words import visible


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{visible(line).rstrip()}\n" for line in lines)


def _finding(finding: Finding) -> Iterator[str]:
    site = finding.first
    yield site.headline
    if site.place:
        yield f"  at {site.place}"
    if site.source:
        yield f"  {site.line or '':>9} | {site.source}"
    for name, text in finding.details():
        yield f"  {name:<11} {text}"


def describe(finding: Finding) -> str:
    return _joined(_finding(finding))


def _table(table: tables.Table) -> Iterator[str]:
    if not table.rows:
        return
    has_shares = table.rows[0].share is not None
    grid = [["share"] * has_shares + table.columns]
    grid += [
        [f"{row.share or 0:.1%}"] * has_shares + [cell.text for cell in row.cells]
        for row in table.rows
    ]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    subjects = [table.subject]
    subjects += [f"{'  ' * row.depth}{row.subject}  {row.source}" for row in table.rows]

    yield ""
    for cells, subject in zip(grid, subjects, strict=True):
        yield f"  {'  '.join(map(str.rjust, cells, widths))}  {subject}"
    if table.left_out:
        yield f"  and {table.left_out:,} more (--top 0 shows all)"


def _profile(profile: Profile, top: int) -> Iterator[str]:
    yield ""
    yield tables.heading(profile)
    yield from (f"  note: {caveat}" for caveat in tables.caveats(profile))
    yield from _table(tables.stages(profile))
    for table in tables.shaders, tables.functions, tables.lines:
        yield from _table(table(profile, top))
    for table in tables.labels, tables.passes, tables.commands:
        yield from _table(table(profile, top))
    yield from _table(tables.frame_times(profile))
    yield from _table(tables.slowest_frames(profile))


def _diff(diff: Diff, top: int) -> Iterator[str]:
    yield ""
    yield f"Compared with {diff.old.title}"
    yield from (f"  note: {note}" for note in diff.notes)
    yield from _table(tables.changes(diff, top))
    yield ""
    yield f"  findings: {diff.tally}"
    for word, findings in ("new", diff.new_findings), ("fixed", diff.fixed_findings):
        for finding in findings:
            yield f"  {word:>8}  {finding.first.severity}: {finding.first.name}"


def _report(run: Run, diff: Diff | None, top: int) -> Iterator[str]:
    yield f"Report of {run.title}"
    yield from (f"  not a pass: {gap}" for gap in run.gaps())
    yield from (f"  note: {note}" for note in run.notes())
    yield ""
    yield f"Findings: {run.verdict}"
    for finding in run.findings.grouped():
        yield ""
        yield from _finding(finding)
    for profile in run.profiles.values():
        yield from _profile(profile, top)
    if diff:
        yield from _diff(diff, top)


def render(run: Run, diff: Diff | None, top: int) -> str:
    return _joined(_report(run, diff, top))
