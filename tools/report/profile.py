# SPDX-License-Identifier: MIT
"""What one kind of clock measured, and the counts that came with it."""

import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .cost import INSTRUCTIONS, Cost, Measure, cost_in, summed
from .frames import Frames, add_times
from .passes import Passes
from .reader import Record
from .room import Room
from .words import base_name, is_made_up, place, shader_title

_SHOWN_CONSTANTS = 4

Constants = tuple[tuple[str, int], ...]


class Place(NamedTuple):
    file: str
    line: int
    spirv_offset: int

    def __str__(self) -> str:
        return place(*self) or "no line"


def _place(record: Record) -> Place:
    line = record.get("line", 0)
    offset = 0 if line else record.get("spirv_offset", 0)
    return Place(sys.intern(record.get("file", "")), line, offset)


def _function(record: Record) -> str:
    """glslang appends the parameters' types, as in "shade(vf3;f1;"."""
    name = record.get("function", "")
    return sys.intern(name.partition("(")[0] or name)


class Call(NamedTuple):
    function: str
    place: Place  # in the function


Stack = tuple[Call, ...]  # outermost first


@dataclass(slots=True)
class Line(Cost):
    source: str = ""
    function: str = ""


@dataclass(slots=True, eq=False)
class Code:
    """One stage of a module.  Its entry points and specializations share its lines."""

    stage: str
    digest: str
    name: str = ""
    file: str = ""
    named_by_labels: bool = False  # which other shaders may have run under too
    cost: Cost = field(default_factory=Cost)
    entries: set[str] = field(default_factory=set)
    lines: dict[Place, Line] = field(default_factory=dict)
    stacks: dict[Stack, Cost] = field(default_factory=dict)
    branches: dict[tuple[Place, int], Counter[int]] = field(default_factory=dict)  # hits by arm
    common_constants: Constants | None = None  # those that tell no specialization from another

    def add_specialization(self, constants: Constants) -> None:
        common = constants if self.common_constants is None else self.common_constants
        self.common_constants = tuple(set(common) & set(constants))

    @property
    def title(self) -> str:
        return shader_title(self.stage, self.digest, self.best_name)

    @property
    def best_name(self) -> str:
        name = self.name or base_name(self.file)
        return "" if is_made_up(name, self.digest) else name

    @property
    def is_named(self) -> bool:
        return bool(self.best_name) and not self.named_by_labels

    @property
    def short_title(self) -> str:
        return f"{self.best_name or self.digest[:8]} ({self.stage})"

    @property
    def line_cost(self) -> Cost:
        return summed(self.lines.values())


@dataclass(slots=True, eq=False)
class Shader:
    code: Code
    entry: str
    constants: Constants
    name: str
    cost: Cost = field(default_factory=Cost)

    @property
    def title(self) -> str:
        code = self.code
        title = shader_title(code.stage, code.digest, self.name or base_name(code.file))
        if self.entry != "main":
            title += f", entry point {self.entry}"
        # A constant's type is unknown, and floats and negative numbers read better as bits.
        telling = [
            f"{key}={value:#x}" if value >> 24 else f"{key}={value}"
            for key, value in self.constants
            if (key, value) not in (code.common_constants or ())
        ]
        if telling:
            more = " ..." if len(telling) > _SHOWN_CONSTANTS else ""
            title += f", constants {' '.join(telling[:_SHOWN_CONSTANTS])}{more}"
        return title


class Rooms(NamedTuple):
    """Shared by all profiles of a run."""

    shaders: Room
    lines: Room
    stacks: Room
    labels: Room

    @classmethod
    def empty(cls) -> "Rooms":
        return cls(
            Room("shaders", 40, 700),
            Room("lines and branches", 100, 400),
            Room("call stacks", 60, 350),
            Room("labels and commands", 20, 300),
        )


class Profile:
    def __init__(self, unit: str, rooms: Rooms) -> None:
        self.unit = unit
        self.time = Measure("time", unit)
        self.stages: dict[str, Cost] = {}
        self.codes: dict[tuple[str, str], Code] = {}
        self.shaders: dict[object, Shader] = {}
        self.passes = Passes(rooms.labels)
        self.frames = Frames()
        self.with_checks: set[bool] = set()
        self.has_counts = False
        self.uncounted = False  # whether a shader has a time and no counts
        self.has_timed_lines = False
        self.only_in_frames: dict[str, float] = {}  # by stage: what no time record covers
        self._rooms = rooms
        self._log_balance: dict[str, float] = {}  # by stage: frame records less time records

    def stage_costs(self) -> dict[str, Cost]:
        costs = {stage: summed([cost]) for stage, cost in self.stages.items()}
        for stage, cycles in self.only_in_frames.items():
            costs.setdefault(stage, Cost()).cycles += cycles
            costs[stage].hits = 0  # frames count no invocations
        return costs

    @property
    def total(self) -> Cost:
        total = summed(self.stage_costs().values())
        if total.cycles or total.instructions:
            return total
        return summed(code.line_cost for code in self.codes.values())

    @property
    def has_time(self) -> bool:
        return bool(self.total.cycles)

    @property
    def measure(self) -> Measure:
        """What ranks the rows.  It has to be known for lines as well as for shaders."""
        return INSTRUCTIONS if self.has_counts and not self.has_timed_lines else self.time

    def add(self, record: Record, log: Path) -> None:
        kind = record["type"]
        if "with_checks" in record or kind == "time":
            self.with_checks.add(record.get("with_checks", False))
        self.has_counts |= "instructions" in record

        if kind == "frame":
            self.frames.add(log, record)
            self.passes.add_frame(record)
            add_times(self._log_balance, record["stages"])
        elif kind == "pass":
            self.passes.add_pass(record)
        elif kind == "time":
            self._add_time(record)
        elif code := self._code(record):
            add = {"line": self._add_line, "stack": self._add_stack, "branch": self._add_branch}
            add[kind](code, record)

    def _code(self, record: Record) -> Code | None:
        key = record.get("stage", ""), record.get("shader", "")
        if key not in self.codes:
            if not self._rooms.shaders.admits(key, record.get("name"), record.get("file")):
                return None
            self.codes[key] = Code(*key)
        code = self.codes[key]
        code.name = code.name or record.get("name", "")
        return code

    def _add_time(self, record: Record) -> None:
        stage, cost = record.get("stage", ""), cost_in(record)
        self.uncounted |= bool(cost.cycles) and "instructions" not in record
        self.stages.setdefault(stage, Cost()).add(cost)
        add_times(self._log_balance, {stage: -cost.cycles})

        code = self._code(record)
        if code is None:
            return
        code.file = record.get("file", code.file)
        code.named_by_labels |= record.get("named_by") == "labels"
        code.cost.add(cost)
        entry, name = record.get("entry", "main"), record.get("name", "")
        by_id = record.get("specialization", {}).items()
        constants = tuple(sorted(by_id, key=lambda item: (len(item[0]), item[0])))
        key = code, entry, constants
        if key not in self.shaders:
            if not self._rooms.shaders.admits(entry, name, constants):
                return
            self.shaders[key] = Shader(code, entry, constants, name)
            code.add_specialization(constants)
            code.entries.add(entry)
        shader = self.shaders[key]
        shader.name = shader.name or name
        shader.cost.add(cost)

    def _add_line(self, code: Code, record: Record) -> None:
        where = _place(record)
        code.file = code.file or where.file
        self.has_timed_lines |= bool(record.get("cycles"))
        if where not in code.lines:
            source, function = record.get("source", ""), _function(record)
            if not self._rooms.lines.admits(where.file, source, function):
                return
            code.lines[where] = Line(source=source, function=function)
        code.lines[where].add(cost_in(record))

    def _add_stack(self, code: Code, record: Record) -> None:
        stack = tuple(Call(_function(call), _place(call)) for call in reversed(record["stack"]))
        if stack in code.stacks or self._rooms.stacks.admits(stack):
            code.stacks.setdefault(stack, Cost()).add(cost_in(record))

    def _add_branch(self, code: Code, record: Record) -> None:
        key, arms = (_place(record), record.get("index", 0)), dict(enumerate(record["taken"]))
        if len(arms) <= len(code.branches.get(key, ())) or self._rooms.lines.admits(key, arms):
            code.branches.setdefault(key, Counter()).update(arms)

    def adopt(self, other: Code) -> None:
        """Add the lines, stacks and branches of records that named no unit."""
        code = self.codes.setdefault((other.stage, other.digest), Code(other.stage, other.digest))
        code.name, code.file = code.name or other.name, code.file or other.file
        for where, line in other.lines.items():
            code.lines.setdefault(where, Line(source=line.source, function=line.function)).add(line)
            self.has_timed_lines |= bool(line.cycles)
            self.has_counts |= bool(line.instructions)
        for stack, cost in other.stacks.items():
            code.stacks.setdefault(stack, Cost()).add(cost)
        for branch, arms in other.branches.items():
            code.branches.setdefault(branch, Counter()).update(arms)

    def end_log(self) -> None:
        """Frames repeat what time records hold, unless the program was killed before those."""
        missed = {stage: cycles for stage, cycles in self._log_balance.items() if cycles > 0}
        add_times(self.only_in_frames, missed)
        self._log_balance.clear()
        self.passes.end_log()
