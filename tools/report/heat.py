# SPDX-License-Identifier: MIT
"""Heat maps: the planes of heat records, and the pictures that the page makes of them."""

import base64
import math
import struct
import sys
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from .passes import NESTING
from .reader import Record
from .room import Room
from .words import duration

_MOST_CELLS = 1 << 22
_LONGEST_SIDE = 800
# A pixel that was interrupted must not make all others dark.
_TOP_PERCENTILE = 99.5

# Brightness rises all the way, so the scale also reads in grey.
_RAMP = (24, 16, 70), (110, 30, 125), (205, 60, 85), (248, 145, 25), (252, 250, 170)
_LEVELS = 255  # and level 0 is for pixels that no shader ran on
_LEAST_TOP = 3  # of overdraw's scale, so that a single layer does not look hot
_MOST_STEPS = 12


class Damaged(Exception):
    pass


@dataclass(frozen=True)
class HeatMap:
    record: Record
    log: Path
    log_line: int

    @property
    def frame(self) -> int:
        return int(self.record.get("frame", 0))

    @property
    def title(self) -> str:
        path = NESTING.join([*self.record.get("labels", []), self.record.get("pass", "")])
        return f"pass {self.record.get('index', 0)}: {path}"


class HeatMaps:
    def __init__(self) -> None:
        self.room = Room("heat maps", 100, 600)
        self.maps: list[HeatMap] = []

    def add(self, record: Record, log: Path, log_line: int) -> None:
        if self.room.admits(record):
            self.maps.append(HeatMap(record, log, log_line))


@dataclass(frozen=True)
class Picture:
    name: str
    png: str  # in base64
    colours: list[str]  # of the scale
    ticks: list[str]
    in_steps: bool  # whether each colour has a tick of its own


@dataclass(frozen=True)
class Rendering:
    map: HeatMap
    cycles: float
    caption: str
    pictures: list[Picture]


def _plane(text: str, cells: int) -> Sequence[int]:
    plane = array("I")
    size = cells * plane.itemsize
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
    except (ValueError, zlib.error) as error:
        raise Damaged("are not base64 of zlib") from error
    if len(data) != size:
        raise Damaged("do not match its size")
    plane.frombytes(data)
    if sys.byteorder == "big":
        plane.byteswap()
    return plane


def _shrunk(
    plane: Sequence[int], columns: int, step: int, merge: Callable[[Iterable[int]], int]
) -> list[Sequence[int]]:
    """Return rows in which each square of step cells on a side is one value."""
    rows = [plane[start : start + columns] for start in range(0, len(plane), columns)]
    if step == 1:
        return rows
    bands = (rows[top : top + step] for top in range(0, len(rows), step))
    squares = ((row[n::step] for row in band for n in range(step)) for band in bands)
    return [list(map(merge, zip_longest(*parts, fillvalue=0))) for parts in squares]


def _colour(level: int) -> bytes:
    position = (level - 1) / (_LEVELS - 1) * (len(_RAMP) - 1)
    low = min(int(position), len(_RAMP) - 2)
    ends = zip(_RAMP[low], _RAMP[low + 1], strict=True)
    return bytes(round(a + (b - a) * (position - low)) for a, b in ends)


_PALETTE = [bytes(3), *map(_colour, range(1, _LEVELS + 1))]


def _level(value: float, top: float) -> int:
    return min(math.ceil(value * _LEVELS / top), _LEVELS)


def _png(rows: list[Sequence[int]], top: int) -> str:
    levels = {value: _level(value, top) for value in set().union(*rows)}
    pixels = b"".join(b"\0" + bytes(map(levels.__getitem__, row)) for row in rows)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3, 0, 0, 0),
        b"PLTE" + b"".join(_PALETTE),
        b"IDAT" + zlib.compress(pixels),
        b"IEND",
    )
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(framed)).decode()


def _picture(name: str, rows: list[Sequence[int]], top: int, ticks: list[str]) -> Picture:
    """Without ticks, each whole number up to the top gets one."""
    values = [top * n / 16 for n in range(1, 17)] if ticks else range(top + 1)
    colours = [f"#{_PALETTE[_level(value, top)].hex()}" for value in values]
    return Picture(name, _png(rows, top), colours, ticks or list(map(str, values)), not ticks)


def _cost_picture(rows: list[Sequence[int]], divisor: int, unit: str) -> Picture:
    shaded = sorted(value for row in rows for value in row if value) or [1]
    top = shaded[math.ceil(len(shaded) * _TOP_PERCENTILE / 100) - 1]
    ticks = ["0", *(duration(top * part / divisor, unit) for part in (0.5, 1))]
    ticks[-1] += " or more" if top < shaded[-1] else ""
    return _picture("cost of a pixel" + ("" if unit == "ns" else f", in {unit}"), rows, top, ticks)


def _overdraw_picture(rows: list[Sequence[int]], pixels: int) -> Picture:
    top = max(_LEAST_TOP * pixels, *(max(row) for row in rows))
    in_steps = pixels == 1 and top <= _MOST_STEPS
    ticks = [] if in_steps else [f"{top * part / pixels:,.1f}" for part in (0, 0.5, 1)]
    return _picture("overdraw: times that a pixel was shaded", rows, top, ticks)


def render(heat: HeatMap) -> Rendering:
    record = heat.record
    width, height, unit = record["width"], record["height"], record.get("unit", "clocks")
    tile, scale = record.get("tile") or 1, record.get("scale") or 1
    columns, rows = -(-width // tile), -(-height // tile)
    if not 0 < columns * rows <= _MOST_CELLS:
        raise Damaged(f"would have {columns * rows:,} cells")
    cost, overdraw = (_plane(record[name], columns * rows) for name in ("cost", "overdraw"))

    # A cell holds the sum over its pixels.
    step = math.ceil(max(columns, rows) / _LONGEST_SIDE)
    pictures = [
        _cost_picture(_shrunk(cost, columns, step, sum), scale * (tile * step) ** 2, unit),
        _overdraw_picture(_shrunk(overdraw, columns, step, max), tile**2),
    ]
    cycles, mean = sum(cost) / scale, sum(overdraw) / (width * height)
    caption = f"{duration(cycles, unit)}, mean overdraw {mean:.2f}, {width} × {height} pixels"
    return Rendering(heat, cycles, caption, pictures)
