# SPDX-License-Identifier: MIT
"""Holds the driver's findings against the model's."""

import itertools
import json
from collections import defaultdict
from typing import Any

import language as ast
from model import Fault, Site

Record = dict[str, Any]

_SHOWN = ["type", "message", "invocation", "count"]


def _describes(record: Record, faults: list[Fault]) -> bool:
    """Whether the record has the values of an access that failed, and a count within bounds."""
    fields = record | {"address": int(record.get("address", "0"), 16)}
    return (
        record["type"] == "error"
        and len({fault.invocation for fault in faults}) <= record["count"] <= len(faults)
        and any(
            tuple(record["invocation"][:2]) == fault.invocation and values.items() <= fields.items()
            for fault in faults
            for values in fault.descriptions
        )
    )


def _summarize(faults: list[Fault]) -> str:
    invocations = {fault.invocation for fault in faults}
    examples = "; ".join(f"{fault.invocation} {fault.descriptions}" for fault in faults[:3])
    return f"{len(faults)} accesses of {len(invocations)} invocations, such as {examples}"


def differences(
    faults: dict[Site, list[Fault]], lines: dict[ast.Statement, int], records: list[Record]
) -> list[str]:
    """Each failing site needs a record of its own, and no other record may exist."""
    expected, found = defaultdict(list), defaultdict(list)
    for site, failures in faults.items():
        expected[site.command, lines[site.statement], site.check, site.access].append(failures)
    for record in records:
        key = tuple(record.get(name) for name in ("command_index", "line", "check", "access"))
        found[key].append(record)

    problems = []
    for key in {**expected, **found}:
        sites, reports = expected[key], found[key]
        if len(sites) != len(reports) or not any(
            all(map(_describes, order, sites)) for order in itertools.permutations(reports)
        ):
            text = ["{2}: the {3} on line {1}, in command {0}".format(*key)]
            text += [f"  model: {_summarize(site)}" for site in sites] or ["  model: no fault"]
            shown = [json.dumps([report.get(name) for name in _SHOWN]) for report in reports]
            text += [f"  driver: {report}" for report in shown or ["no record"]]
            problems.append("\n".join(text))
    return problems


def misplaced(
    faults: dict[Site, list[Fault]], lines: dict[ast.Statement, int], records: list[Record]
) -> list[str]:
    """Each record must name a line that failed in that way.  OpenGL's linker drops dead code."""
    failed = {(lines[site.statement], site.check, site.access) for site in faults}
    found = {tuple(x.get(name) for name in ("line", "check", "access")) for x in records}
    return ["{1}: the {2} on line {0} is no fault".format(*key) for key in found - failed]
