# SPDX-License-Identifier: MIT
"""The geometry of a frame-time chart: a bar for each frame, stacked by stage."""

import math
from dataclasses import dataclass

from .frames import Bar, Series
from .words import duration

WIDTH, HEIGHT = 1000, 170
_WIDEST_BAR = 40
_FRAME_TICKS = 8


@dataclass(frozen=True)
class Column:
    x: float
    tip: str
    parts: list[tuple[str, float, float]]  # stage, top and height


@dataclass(frozen=True)
class Chart:
    series: Series
    stages: list[str]
    bar_width: float
    columns: list[Column]
    time_ticks: list[tuple[float, str]]
    frame_ticks: list[tuple[float, int]]


def _round_step(least: float) -> float:
    power: float = 10 ** math.floor(math.log10(max(least, 1)))
    return next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= least)


def _tip(bar: Bar, unit: str) -> str:
    among = f", the slowest of {bar.first} to {bar.last}" if bar.count > 1 else ""
    stages = ", ".join(f"{stage} {duration(cycles, unit)}" for stage, cycles in bar.stages.items())
    return f"frame {bar.slowest}{among}: {duration(bar.total, unit)} ({stages or 'no shader ran'})"


def build(series: Series, unit: str) -> Chart:
    bars = series.bars
    stages = sorted({stage for bar in bars for stage in bar.stages}, reverse=True)
    highest = max(bar.total for bar in bars)
    step = _round_step(highest / 4)
    steps = max(math.ceil(highest / step), 1)
    scale, pitch = HEIGHT / (steps * step), min(WIDTH / len(bars), _WIDEST_BAR)

    columns = []
    for index, bar in enumerate(bars):
        top, parts = float(HEIGHT), []
        for stage, cycles in sorted(bar.stages.items(), reverse=True):
            top -= cycles * scale
            parts.append((stage, top, cycles * scale))
        columns.append(Column(index * pitch, _tip(bar, unit), parts))

    time_ticks = [
        (HEIGHT - n * step * scale, duration(n * step, unit)) for n in range(1, steps + 1)
    ]
    every = math.ceil(_round_step(len(bars) / _FRAME_TICKS))
    frame_ticks = [((n + 0.5) * pitch, bars[n].first) for n in range(0, len(bars), every)]
    bar_width = pitch - 1 if pitch > 6 else pitch * 1.02  # rounding must leave no gap
    return Chart(series, stages, bar_width, columns, time_ticks, frame_ticks)
