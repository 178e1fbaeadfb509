# SPDX-License-Identifier: MIT
"""What a shader, a function or a line costs, in time and in counts of work."""

from collections.abc import Iterable
from dataclasses import dataclass

from .reader import COUNTS, Record
from .words import duration


@dataclass(slots=True)
class Cost:
    cycles: float = 0
    uncertainty: float = 0
    hits: int = 0  # of a shader, its invocations
    instructions: int = 0
    samples: int = 0
    loads: int = 0
    stores: int = 0
    atomics: int = 0
    # The instructions if every lane had been active.  Unlike a share, it can be added up.
    slots: float = 0

    def add(self, other: "Cost") -> None:
        self.cycles += other.cycles
        self.uncertainty += other.uncertainty
        self.hits += other.hits
        self.instructions += other.instructions
        self.samples += other.samples
        self.loads += other.loads
        self.stores += other.stores
        self.atomics += other.atomics
        self.slots += other.slots

    @property
    def lanes(self) -> float | None:
        return min(self.instructions / self.slots, 1) if self.slots else None


def slots_in(record: Record) -> float:
    lanes = float(record.get("lanes", 0))
    return int(record.get("instructions", 0)) / max(lanes, 1e-6) if lanes else 0


def cost_in(record: Record) -> Cost:
    cost = Cost(
        record.get("cycles", 0),
        record.get("uncertainty", 0),
        record.get("invocations", record.get("hits", 0)),
        slots=slots_in(record),
    )
    for name in record.keys() & COUNTS:
        setattr(cost, name, record[name])
    return cost


def summed(costs: Iterable[Cost]) -> Cost:
    total = Cost()
    for cost in costs:
        total.add(cost)
    return total


@dataclass(frozen=True)
class Measure:
    """One figure of a cost: "time" in a clock's unit, or one of COUNTS."""

    name: str
    unit: str = ""

    @property
    def is_time(self) -> bool:
        return self.name == "time"

    def of(self, cost: Cost) -> float:
        value: float = getattr(cost, "cycles" if self.is_time else self.name)
        return value

    def text(self, value: float) -> str:
        if self.is_time:
            return duration(value, self.unit)
        return f"{value:,.0f}" if value >= 1000 or value == int(value) else f"{value:.2f}"


INSTRUCTIONS = Measure("instructions")
