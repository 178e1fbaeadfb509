# SPDX-License-Identifier: MIT
"""The times that one kind of clock measured: by stage, shader, line, frame and label."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .frames import Frames, add_times
from .reader import Record
from .room import Room
from .words import base_name, place, shader_title

_SHOWN_CONSTANTS = 4

Constants = tuple[tuple[str, int], ...]


@dataclass(slots=True)
class Time:
    cycles: float = 0
    invocations: int = 0

    def add(self, other: "Time") -> None:
        self.cycles += other.cycles
        self.invocations += other.invocations


class Place(NamedTuple):
    file: str
    line: int
    spirv_offset: int

    def __str__(self) -> str:
        return place(*self) or "no line"


@dataclass(slots=True)
class Line:
    source: str
    cycles: float = 0
    uncertainty: float = 0
    hits: int = 0

    def add(self, other: "Line") -> None:
        self.cycles += other.cycles
        self.uncertainty += other.uncertainty
        self.hits += other.hits


@dataclass(slots=True, eq=False)
class Code:
    """One stage of a module.  Its entry points and specializations share its lines."""

    stage: str
    digest: str
    name: str = ""
    file: str = ""
    lines: dict[Place, Line] = field(default_factory=dict)
    common_constants: Constants | None = None  # those that tell no specialization from another

    def add_specialization(self, constants: Constants) -> None:
        common = constants if self.common_constants is None else self.common_constants
        self.common_constants = tuple(set(common) & set(constants))

    @property
    def title(self) -> str:
        return shader_title(self.stage, self.digest, self.name or base_name(self.file))

    @property
    def line_cycles(self) -> float:
        return sum(line.cycles for line in self.lines.values())


@dataclass(slots=True, eq=False)
class Shader:
    code: Code
    entry: str
    constants: Constants
    name: str
    time: Time = field(default_factory=Time)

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
    labels: Room

    @classmethod
    def empty(cls) -> "Rooms":
        return cls(Room("shaders", 40, 400), Room("lines", 100, 300), Room("labels", 5, 150))


class Profile:
    def __init__(self, unit: str, rooms: Rooms) -> None:
        self.unit = unit
        self.stages: dict[str, Time] = {}
        self.codes: dict[tuple[str, str], Code] = {}
        self.shaders: dict[object, Shader] = {}
        self.labels: dict[str, float] = {}
        self.frames = Frames()
        self.with_checks: set[bool] = set()
        self.only_in_frames: dict[str, float] = {}  # by stage: what no time record covers
        self._rooms = rooms
        self._log_balance: dict[str, float] = {}  # by stage: frame records less time records

    def stage_cycles(self) -> dict[str, float]:
        cycles = {stage: time.cycles for stage, time in self.stages.items()}
        add_times(cycles, self.only_in_frames)
        return cycles

    @property
    def total(self) -> float:
        return sum(self.stage_cycles().values()) or sum(
            code.line_cycles for code in self.codes.values()
        )

    @property
    def has_lines(self) -> bool:
        return any(code.lines for code in self.codes.values())

    def _code(self, record: Record) -> Code | None:
        key = record.get("stage", ""), record.get("shader", "")
        if key not in self.codes:
            if not self._rooms.shaders.admits(key, record.get("name"), record.get("file")):
                return None
            self.codes[key] = Code(*key)
        code = self.codes[key]
        code.name = code.name or record.get("name", "")
        return code

    def add_time(self, record: Record) -> None:
        stage = record.get("stage", "")
        time = Time(record["cycles"], record.get("invocations", 0))
        self.with_checks.add(record.get("with_checks", False))
        self.stages.setdefault(stage, Time()).add(time)
        add_times(self._log_balance, {stage: -time.cycles})

        code = self._code(record)
        if code is None:
            return
        code.file = record.get("file", code.file)
        entry, name = record.get("entry", "main"), record.get("name", "")
        by_id = record.get("specialization", {}).items()
        constants = tuple(sorted(by_id, key=lambda item: (len(item[0]), item[0])))
        key = code, entry, constants
        if key not in self.shaders:
            if not self._rooms.shaders.admits(entry, name, constants):
                return
            self.shaders[key] = Shader(code, entry, constants, name)
            code.add_specialization(constants)
        self.shaders[key].time.add(time)

    def add_line(self, record: Record) -> None:
        code = self._code(record)
        if code is None:
            return
        if "with_checks" in record:
            self.with_checks.add(record["with_checks"])
        file, number = sys.intern(record.get("file", "")), record.get("line", 0)
        code.file = code.file or file
        where = Place(file, number, 0 if number else record.get("spirv_offset", 0))
        line = code.lines.get(where)
        if line is None:
            if not self._rooms.lines.admits(file, record.get("source")):
                return
            line = code.lines[where] = Line(record.get("source", ""))
        line.add(Line("", record["cycles"], record.get("uncertainty", 0), record.get("hits", 0)))

    def adopt_lines(self, other: Code) -> None:
        code = self.codes.setdefault((other.stage, other.digest), Code(other.stage, other.digest))
        code.name, code.file = code.name or other.name, code.file or other.file
        for where, line in other.lines.items():
            code.lines.setdefault(where, Line(line.source)).add(line)

    def add_frame(self, log: Path, record: Record) -> None:
        if "with_checks" in record:
            self.with_checks.add(record["with_checks"])
        self.frames.add(log, record)
        add_times(self._log_balance, record["stages"])
        for label, cycles in record.get("labels", {}).items():
            listed = label in self.labels or self._rooms.labels.admits(label)
            add_times(self.labels, {label if listed else "(other labels)": cycles})

    def end_log(self) -> None:
        """Frames repeat what time records hold, unless the program was killed before those."""
        missed = {stage: cycles for stage, cycles in self._log_balance.items() if cycles > 0}
        add_times(self.only_in_frames, missed)
        self._log_balance.clear()
