# SPDX-License-Identifier: MIT
"""Arguments that lie past the end of their buffer are neither read nor executed."""

from harness import Case
from harness.stock import COVER, PAINT, POKE


def test(case: Case) -> None:
    for without in [], ["drawIndirectFirstInstance"]:
        gpu = case.start(without=without)
        data = gpu.buffer("data", [0] * 2)
        groups = gpu.buffer("groups", [1] * 4, size=12)
        draws = gpu.buffer("draws", [3, 1, 0, 0] * 4, size=44)
        gpu.use(POKE, bindings=[data])
        gpu.dispatch_indirect(groups, push=[0])
        gpu.dispatch_indirect(groups, offset=4, push=[1])
        gpu.use(COVER, PAINT)
        with gpu.query() as samples:
            for count in 2, 3:
                gpu.draw_indirect(draws, draws=count)
            for count in 2, 3:
                gpu.draw_indirect(draws, draws=2**32 - 1, count=gpu.buffer("count", [count]))
        gpu.submit()

        gpu.expect.error("indirect-args", command_index=1, index=1, limit=0)
        for command in 3, 5:
            gpu.expect.error("indirect-args", command_index=command, index=3, limit=2)
        data.expect([5, 0])
        samples.expect([8 * 16])
