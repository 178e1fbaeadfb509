# SPDX-License-Identifier: MIT
"""Reads the pictures in heat records."""

import base64
import struct
import zlib

from .expect import Record

Rows = list[list[int]]


def plane(record: Record, name: str) -> Rows:
    """Return the cells of "cost" or "overdraw", with the top row first."""
    columns, rows = (-(-record[side] // record["tile"]) for side in ("width", "height"))
    cells = struct.unpack(f"<{columns * rows}I", zlib.decompress(base64.b64decode(record[name])))
    return [list(cells[row * columns : (row + 1) * columns]) for row in range(rows)]


def filled(side: int, everywhere: int, top_left: int = 0) -> Rows:
    """Return a square with one value everywhere, and another added to its top left quarter."""
    return [
        [everywhere + top_left * (max(x, y) < side // 2) for x in range(side)] for y in range(side)
    ]
