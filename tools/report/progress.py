# SPDX-License-Identifier: MIT
"""The profile of a program that was killed.

A progress record is another record's increase since the last one.  A run that ends well writes
the whole records too, so its progress is held until they come or the log ends.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from .cost import slots_in
from .reader import COUNTS, IN_PROGRESS, Record
from .room import Room

_AMOUNTS = frozenset(("cycles", "uncertainty", "invocations", "draws", "hits", *COUNTS))
_VARYING = _AMOUNTS | {"lanes", "taken"}


@dataclass
class _Held:
    records: dict[str, Record] = field(default_factory=dict)
    size: int = 0


def _absorb(total: Record, delta: Record) -> None:
    slots = slots_in(total) + slots_in(delta)
    for name in delta.keys() & _AMOUNTS:
        total[name] = total.get(name, 0) + delta[name]
    if slots:
        total["lanes"] = total["instructions"] / slots
    if "taken" in delta:
        arms = zip_longest(total.get("taken", []), delta["taken"], fillvalue=0)
        total["taken"] = [before + more for before, more in arms]


class Progress:
    def __init__(self) -> None:
        self.room = Room("progress records", 100, 300)
        self._runs: dict[tuple[object, str], _Held] = {}

    def add(self, record: Record) -> None:
        key = repr([item for item in record.items() if item[0] not in _VARYING])
        held = self._runs.get((record["run"], record["of"]))
        if held and key in held.records:
            _absorb(held.records[key], record)
            return

        before = self.room.used
        if self.room.admits(key, record):
            held = self._runs.setdefault((record["run"], record["of"]), _Held())
            held.records[key] = record
            held.size += self.room.used - before

    def discard(self, run: object, kinds: Iterable[str] = IN_PROGRESS) -> None:
        for kind in kinds:
            if held := self._runs.pop((run, kind), None):
                self.room.used -= held.size

    def take(self) -> Iterator[Record]:
        """Yield the records that the runs without a summary would have written."""
        for (run, kind), held in list(self._runs.items()):
            self.discard(run, [kind])
            for record in held.records.values():
                yield {**record, "type": kind}
