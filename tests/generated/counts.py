# SPDX-License-Identifier: MIT
"""Holds the driver's hits, branches and counts of accesses against the model's.

Counts are those of the optimized shader.  It keeps each volatile store and atomic, but may drop a
load whose value does not matter, a line that does nothing, or an arm that nothing can take.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import language as ast
from compare import Record
from datatypes import Array, Struct, Type
from model import Prediction, Work

_COUNTS = ("instructions", "loads", "stores", "atomics")


def _pieces(kind: Type) -> int:
    """An array or a structure is accessed one scalar or vector at a time."""
    if isinstance(kind, Array):
        return kind.length * _pieces(kind.element)
    return sum(map(_pieces, kind.members.values())) if isinstance(kind, Struct) else 1


def _nodes(it: Any) -> Iterator[Any]:
    """Yield all that is on a statement's own line."""
    yield it
    for name, part in vars(it).items():
        if name not in ("then", "otherwise", "body", "cases"):
            for item in part if isinstance(part, tuple) else [part]:
                if isinstance(item, ast.Expression | ast.Place | ast.Assign):
                    yield from _nodes(item)


def _summands(it: ast.Expression) -> Iterator[ast.Place]:
    if isinstance(it, ast.Load):
        yield it.place
    elif isinstance(it, ast.Op) and it.name in ("+", "*", "%", "cast"):
        for argument in it.arguments:
            yield from _summands(argument)


def _accesses(
    statement: ast.Statement, work: Work, discards: bool, opengl: bool
) -> dict[str, range]:
    """A load surely matters if it is added to the hash, or says where the results go."""
    needed: list[ast.Place | None] = [None]
    if isinstance(statement, ast.Assign) and statement.variable is ast.HASH and not discards:
        needed += _summands(statement.value)
    elif isinstance(statement, ast.Store) and statement.operator:
        needed.append(statement.place)

    # Mesa's GLSL compiler works out the place anew to load it for "+=", or to replace a component.
    repeated = (
        list(_nodes(statement.place))[1:] if opengl and isinstance(statement, ast.Store) else []
    )

    least, most = Counter[str](), Counter[str]()
    for (place, access), times in work.accesses.items():
        amount = times * (_pieces(place.type) if place else 1)
        most[f"{access}s"] += amount * (4 if place in repeated else 1)
        least[f"{access}s"] += amount * (access != "load" or place in needed)
    return {name: range(least[name], most[name] + 1) for name in _COUNTS[1:]}


def _arms(statement: ast.Statement, work: Work) -> list[int]:
    """Labels with nothing between them are one arm."""
    if not isinstance(statement, ast.Switch):
        return [work.arms[0], work.arms[1]]
    arms = [0]
    for number, case in enumerate(statement.cases):
        arms[-1] += work.arms[number]
        arms += [0] * bool(case)
    arms[-1] += sum(work.arms.values()) - sum(arms)
    return arms


def _branch_problems(statement: ast.Statement, work: Work, found: list[list[int]]) -> Iterator[str]:
    operators = {x.name for x in _nodes(statement) if isinstance(x, ast.Op)}
    if not work.arms or operators & {"select", "&&", "||"}:
        return
    wanted = _arms(statement, work)
    for taken in found:
        if taken != wanted and (len(taken) == len(wanted) or _used(taken) != _used(wanted)):
            yield f"arms: {taken}, not {wanted}"


def _used(arms: list[int]) -> list[int]:
    return [times for times in arms if times]


class Comparison:
    """It counts what it has found equal, to show how much a pass means."""

    def __init__(self) -> None:
        self.equal = Counter[str]()

    def _line_problems(self, record: Record, hits: int, wanted: dict[str, range]) -> Iterator[str]:
        if record.get("hits", hits) != hits:
            yield f"hits: {record['hits']}, not {hits}"
        self.equal["hits"] += "hits" in record
        for name, amounts in wanted.items():
            if record.get(name, 0) not in amounts:
                yield f"{name}: {record.get(name, 0)}, not {amounts[0]} to {amounts[-1]}"
            self.equal[name] += record.get(name, 0) == amounts[-1] > 0
        self.equal["fewer loads"] += record.get("loads", 0) < wanted["loads"][-1]

    def differences(
        self,
        program: ast.Program,
        prediction: Prediction,
        lines: dict[ast.Statement, int],
        log: list[Record],
    ) -> list[str]:
        records = defaultdict(list)
        for record in log:
            if record.get("stage") in ("compute", "fragment"):
                records[record["type"], record.get("line")].append(record)

        problems = []
        discards = any(isinstance(x, ast.Jump) and x.word == "discard" for x in lines)
        for statement, line in lines.items():
            work = prediction.work[statement]
            (record,) = records["line", line] or [{}]
            accesses = _accesses(statement, work, discards, program.dialect.opengl)
            branches = [x["taken"] for x in records["branch", line]]
            self.equal["branches"] += len(branches) * bool(work.arms)
            found = [
                *self._line_problems(record, work.hits, accesses),
                *_branch_problems(statement, work, branches),
            ]
            problems += [f"{problem}, on line {line}" for problem in found]

        (total,) = records["time", None]
        if total["invocations"] != len(program.commands) * program.shape.invocations:
            problems.append(f"invocations: {total['invocations']}")
        for kind in "line", "stack":
            parts = [x for (type, _), some in records.items() if type == kind for x in some]
            for name in _COUNTS:
                if parts and total[name] != sum(x[name] for x in parts):
                    problems.append(f"total: each {kind}'s {name} do not add up to {total[name]}")
        return problems
