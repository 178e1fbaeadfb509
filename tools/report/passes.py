# SPDX-License-Identifier: MIT
"""Time by label, render pass and command."""

from dataclasses import dataclass
from typing import NamedTuple

from .reader import Record
from .room import Room

NESTING = " > "
_DEEPEST_LABEL = 8

Labels = tuple[str, ...]


class Where(NamedTuple):
    labels: Labels
    render_pass: str = ""
    command: str = ""
    pipeline: str = ""


_ELSEWHERE = Where(("(other labels)",), "", "(other commands)")


@dataclass(slots=True)
class Work:
    cycles: float = 0
    draws: int = 0

    def add(self, other: "Work") -> None:
        self.cycles += other.cycles
        self.draws += other.draws


def _path(joined: str) -> Labels:
    return tuple(joined.split(NESTING, _DEEPEST_LABEL)) if joined else ()


class Passes:
    def __init__(self, room: Room) -> None:
        self.work: dict[Where, Work] = {}
        self._room = room
        # Frames repeat the labels of pass records, and count only in a log that has none.
        self._in_frames: dict[Where, Work] = {}
        self._log_has_passes = False

    def _add(self, into: dict[Where, Work], where: Where, work: Work) -> None:
        if where not in into and where not in self.work and not self._room.admits(where):
            where = _ELSEWHERE
        into.setdefault(where, Work()).add(work)

    def add_pass(self, record: Record) -> None:
        self._log_has_passes = True
        labels = _path(NESTING.join(record.get("labels", [])))
        where = Where(labels, *(record.get(name, "") for name in ("pass", "command", "pipeline")))
        self._add(self.work, where, Work(record["cycles"], record.get("draws", 0)))

    def add_frame(self, record: Record) -> None:
        labels = record.get("labels", {})
        rest = max(sum(record["stages"].values()) - sum(labels.values()), 0)
        for label, cycles in *labels.items(), ("", rest):
            self._add(self._in_frames, Where(_path(label)), Work(cycles))

    def end_log(self) -> None:
        if not self._log_has_passes:
            for where, work in self._in_frames.items():
                self.work.setdefault(where, Work()).add(work)
        self._in_frames, self._log_has_passes = {}, False

    @property
    def total(self) -> float:
        return sum(work.cycles for work in self.work.values())

    def by_label(self) -> dict[Labels, float]:
        """A label's time includes that of the labels inside it."""
        times: dict[Labels, float] = {}
        for where, work in self.work.items():
            for depth in range(1, len(where.labels) + 1):
                times[where.labels[:depth]] = times.get(where.labels[:depth], 0) + work.cycles
        rest = sum(work.cycles for where, work in self.work.items() if not where.labels)
        if times and rest:
            times["(no label)",] = rest
        return times

    def by_pass(self) -> dict[str, Work]:
        """Passes without names differ only by size and format, so labels tell them apart."""
        passes: dict[str, Work] = {}
        for where, work in self.work.items():
            if where.render_pass:
                name = NESTING.join((*where.labels, where.render_pass))
                passes.setdefault(name, Work()).add(work)
        return passes

    def by_command(self) -> dict[str, Work]:
        commands: dict[str, Work] = {}
        for where, work in self.work.items():
            if where.command:
                name = " with ".join(filter(None, [where.command, where.pipeline]))
                name += f", in {NESTING.join(where.labels)}" if where.labels else ""
                commands.setdefault(name, Work()).add(work)
        return commands
