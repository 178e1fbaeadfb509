# SPDX-License-Identifier: MIT
"""Frame times, in a fixed amount of memory however many frames there are."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .reader import Record

_MOST_BARS = 360
_CHARTED_LOGS = 12
_SLOWEST_KEPT = 3


def add_times(total: dict[str, float], times: dict[str, float]) -> None:
    for name, cycles in times.items():
        total[name] = total.get(name, 0) + cycles


class Distribution:
    """Values to the three digits that are shown, which leaves few distinct ones."""

    def __init__(self) -> None:
        self._counts: Counter[float] = Counter()
        self.count = 0

    def add(self, value: float) -> None:
        self._counts[float(f"{round(value):.3g}")] += 1
        self.count += 1

    def percentile(self, percent: int) -> float:
        seen = 0
        for value, count in sorted(self._counts.items()):
            seen += count
            if seen * 100 >= percent * self.count:
                return value
        return 0


@dataclass(slots=True)
class Bar:
    """Consecutive frames.  The slowest stands for them all, so that no spike is averaged away."""

    first: int
    last: int
    count: int
    slowest: int
    stages: dict[str, float]
    total: float

    def absorb(self, later: "Bar") -> None:
        self.last = later.last
        self.count += later.count
        if later.total > self.total:
            self.slowest, self.stages, self.total = later.slowest, later.stages, later.total


@dataclass
class Series:
    """One log's frames, in its order."""

    log: Path
    bars: list[Bar] = field(default_factory=list)
    frames_per_bar: int = 1

    def add(self, bar: Bar) -> None:
        if self.bars and self.bars[-1].count < self.frames_per_bar:
            self.bars[-1].absorb(bar)
        elif len(self.bars) < _MOST_BARS:
            self.bars.append(bar)
        else:
            for earlier, later in zip(self.bars[::2], self.bars[1::2], strict=True):
                earlier.absorb(later)
            self.bars = [*self.bars[::2], bar]
            self.frames_per_bar *= 2


@dataclass(order=True, frozen=True)
class SlowFrame:
    total: float
    number: int
    log: Path
    stage: str  # the costliest
    label: str


def _costliest(times: dict[str, float]) -> str:
    return max(times, key=times.__getitem__, default="")


class Frames:
    def __init__(self) -> None:
        self.shader_time = Distribution()
        self.wall_time = Distribution()
        self.total = 0.0
        self.series: dict[Path, Series] = {}
        self.uncharted = 0
        self._slowest: list[SlowFrame] = []

    @property
    def count(self) -> int:
        return self.shader_time.count

    def add(self, log: Path, record: Record) -> None:
        stages, number = record["stages"], record.get("frame", self.count)
        total = sum(stages.values())
        self.total += total
        self.shader_time.add(total)
        if "wall_ns" in record:
            self.wall_time.add(record["wall_ns"])
        if log not in self.series and len(self.series) < _CHARTED_LOGS:
            self.series[log] = Series(log)
        if log in self.series:
            self.series[log].add(Bar(number, number, 1, number, stages, total))
        else:
            self.uncharted += 1

        if len(self._slowest) < _SLOWEST_KEPT or total > self._slowest[0].total:
            label = _costliest(record.get("labels", {}))
            heapq.heappush(self._slowest, SlowFrame(total, number, log, _costliest(stages), label))
            if len(self._slowest) > _SLOWEST_KEPT:
                heapq.heappop(self._slowest)

    def slowest(self) -> list[SlowFrame]:
        return sorted(self._slowest, reverse=True)
