# SPDX-License-Identifier: MIT
"""Where there is no room to copy a command's maximum, a bad draw is still reported."""

from harness import Case
from harness.stock import COVER, PAINT

ROOM = 64 * 2**20 // 16


def test(case: Case) -> None:
    for maximum, drawn in (ROOM, 1), (ROOM + 1, 2):
        gpu = case.start(without=["drawIndirectFirstInstance"])
        draws = gpu.buffer("draws", [3, 1, 0, 0] + [3, 1, 0, 1], size=16 * maximum)
        gpu.use(COVER, PAINT)
        with gpu.query() as samples:
            gpu.draw_indirect(draws, draws=maximum, count=gpu.buffer("count", [2]))
        gpu.submit()

        gpu.expect.error("indirect-args", message="in draw 1, *")
        gpu.expect.warning(message="*room for 64 MiB*not dropped", n=drawn - 1)
        samples.expect([drawn * 16])
        gpu.exit()
