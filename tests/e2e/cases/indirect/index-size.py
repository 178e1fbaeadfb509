# SPDX-License-Identifier: MIT
"""The size that an index buffer is bound with limits a draw.  "fast" reports and still draws."""

from harness import Case
from harness.stock import COVER, PAINT


def test(case: Case) -> None:
    for words, drawn in ("1", 3), ("1,fast", 7):
        gpu = case.start("maintenance5", words=words)
        gpu.use(COVER, PAINT, topology="points")
        gpu.indices(gpu.buffer("indices", [0, 1, 2] * 3), offset=12, size=12)
        draws = gpu.buffer("draws", [3, 1, 0, 0, 0] + [4, 1, 0, 0, 0])
        with gpu.query("vertices") as vertices:
            gpu.draw_indirect(draws, draws=2, kind="indexed")
        gpu.submit()

        gpu.expect.error(
            "indirect-args",
            message="in draw 1, firstIndex + indexCount is 4, but the bound index buffer holds 3",
            index=4,
            limit=3,
        )
        vertices.expect([drawn])
