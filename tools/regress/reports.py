# SPDX-License-Identifier: MIT
"""A run's verdicts as text, as deqp-runner's CSV files, and as JUnit."""

import re
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from collections.abc import Iterator

from ..report.words import visible
from . import identity
from .findings import describe
from .results import Result, Status, Verdict, differences, is_worse
from .store import Plan, Run

_FAILURES = ("Fail", "Crash", "Timeout", "Missing")
_SHOWN = 20  # tests in each list on the terminal, and lines for each; summary.txt has all


def log_name(test: str) -> str:
    readable = re.sub(r"[^\w.@-]", "_", test, flags=re.ASCII)[-160:]
    return f"{readable}-{identity.digest(test)[:6]}.txt"


def changes(verdict: Verdict) -> list[str]:
    found = differences(verdict.off, verdict.on) if verdict.off else {}
    return [
        visible(f"{f'subtest {name}: ' if name else ''}{off} when off, {on} when on")
        for name, (off, on) in found.items()
    ]


def _csv_status(kind: str, off: Status | None, on: Status) -> str:
    """Return what deqp-runner would, with the feature off as its baseline."""
    if off is not None and off != on:
        if kind == "flaky":
            return "Flake"
        if kind == "regressed" and is_worse(off, on):
            return on if on in _FAILURES else "Fail"
    return "ExpectedFail" if on in _FAILURES else on


def _csv_rows(verdict: Verdict) -> Iterator[tuple[str, str, float]]:
    off, on = verdict.off or verdict.on, verdict.on
    status = _csv_status(verdict.kind, off.status, on.status)
    if verdict.kind == "regressed" and status not in _FAILURES:
        status = "Fail"  # a subtest's doing
    yield verdict.name, "Flake" if verdict.kind == "flaky" else status, on.seconds
    for name in off.subtests | on.subtests:
        before, after = (side.subtests.get(name, "Missing") for side in (off, on))
        yield f"{verdict.name}@{name}", _csv_status(verdict.kind, before, after), 0.0


def _write_csv(run: Run, verdicts: list[Verdict]) -> None:
    # The format has no quoting, and its reader refuses a name that it has seen.
    rows: dict[str, tuple[str, float]] = {}
    for verdict in verdicts:
        for name, status, seconds in _csv_rows(verdict):
            name = visible(name).replace(",", "-")
            if name not in rows or status in _FAILURES:
                rows[name] = status, seconds
    ordered = sorted(rows.items())
    failures = [f"{name},{status}\n" for name, (status, _) in ordered if status in _FAILURES]
    (run.directory / "failures.csv").write_text("".join(failures))
    results = [f"{name},{status},{seconds:.3f}\n" for name, (status, seconds) in ordered]
    (run.directory / "results.csv").write_text("".join(results))


def _errors(on: Result) -> list[str]:
    return [describe(error) for error in on.findings.errors]


def _write_junit(run: Run, plan: Plan, verdicts: list[Verdict], problems: list[str]) -> None:
    suite = ET.Element("testsuite", name=plan.suite)
    for verdict in verdicts:
        on = verdict.on
        case = ET.SubElement(suite, "testcase", classname=plan.suite, name=visible(verdict.name))
        case.set("time", f"{on.seconds:.3f}")
        message = "; ".join(changes(verdict))
        if verdict.kind == "regressed":
            ET.SubElement(case, "failure", message=message)
        elif verdict.kind == "flaky":
            ET.SubElement(case, "skipped", message=f"flaky: {message}")
        elif on.status not in ("Pass", "Warn"):
            ET.SubElement(case, "skipped", message=message or f"{on.status} when off too")
        if lines := _errors(on) + on.findings.skipped + on.findings.warnings:
            ET.SubElement(case, "system-out").text = "\n".join(map(visible, lines))
    if problems:
        case = ET.SubElement(suite, "testcase", classname=plan.suite, name="the run")
        ET.SubElement(case, "failure", message="; ".join(problems))
    for name, path in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(name, str(len(suite.findall(path))))
    root = ET.Element("testsuites")
    root.append(suite)
    ET.indent(root)
    ET.ElementTree(root).write(run.directory / "junit.xml", "utf-8", xml_declaration=True)


def _lists(verdicts: list[Verdict]) -> dict[str, dict[str, list[str]]]:
    """Return each list's entries, the most important list last, where the eye falls."""
    warned = defaultdict(list)
    for verdict in verdicts:
        for warning in verdict.on.findings.warnings:
            warned[warning].append(verdict.name)

    def of_kind(kind: str) -> dict[str, list[str]]:
        return {v.name: changes(v) for v in verdicts if v.kind == kind}

    return {
        "warnings": warned,
        "with skipped shaders": {v.name: s for v in verdicts if (s := v.on.findings.skipped)},
        "with errors": {v.name: errors for v in verdicts if (errors := _errors(v.on))},
        "flaky": of_kind("flaky"),
        "changed": of_kind("changed"),
        "regressed": of_kind("regressed"),
    }


def _cut(lines: list[str], limit: int | None, indent: str) -> list[str]:
    if limit is None or len(lines) <= limit:
        return lines
    return [*lines[:limit], f"{indent}and {len(lines) - limit:,} more in summary.txt"]


def _summary(plan: Plan, verdicts: list[Verdict], limit: int | None) -> str:
    lists = _lists(verdicts)
    lines = []
    for title, entries in lists.items():
        blocks = [
            "\n".join(
                [f"  {visible(name)}", *_cut([f"    {visible(d)}" for d in more], limit, "    ")]
            )
            for name, more in entries.items()
        ]
        lines += [f"{title}:", *_cut(blocks, limit, "  "), ""] if blocks else []

    for side in ("off", "on"):
        counts = Counter(result.status for v in verdicts if (result := getattr(v, side)))
        figures = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        lines.append(f"{side + ':':4} {figures or 'not run'}")
    shaders = sum(verdict.on.findings.shaders for verdict in verdicts)
    shard = f", shard {plan.shard}/{plan.shards}" if plan.shards > 1 else ""
    lines.append(f"{plan.suite}{shard}, MESA_GPU_AV={plan.words}: {shaders:,} shaders instrumented")
    figures = ", ".join(f"{len(lists[title]):,} {title}" for title in [*reversed(lists)][:-1])
    lines.append(f"{len(verdicts):,} tests: {figures}")
    return "".join(f"{line}\n" for line in lines)


def write(run: Run, plan: Plan, verdicts: list[Verdict], problems: list[str]) -> str:
    """Write the files, results.csv last since it marks the run as ended.  Return a summary."""
    verdicts = sorted(verdicts, key=lambda verdict: verdict.name)
    errors = "".join(f"error: {problem}\n" for problem in problems)
    (run.directory / "summary.txt").write_text(_summary(plan, verdicts, None) + errors)
    (run.directory / "recheck.txt").write_text(
        "".join(f"{v.name}\n" for v in verdicts if v.is_notable)
    )
    _write_junit(run, plan, verdicts, problems)
    _write_csv(run, verdicts)
    return _summary(plan, verdicts, _SHOWN)
