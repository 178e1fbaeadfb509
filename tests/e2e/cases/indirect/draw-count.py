# SPDX-License-Identifier: MIT
"""Draws beyond the count are not judged.  A count that only the maximum caps is a warning."""

from harness import Case
from harness.stock import COVER, PAINT


def test(case: Case) -> None:
    gpu = case.start(without=["drawIndirectFirstInstance"])
    draws = gpu.buffer("draws", [3, 1, 0, 0] * 2 + [3, 1, 0, 7])
    gpu.use(COVER, PAINT)
    with gpu.query() as samples:
        gpu.draw_indirect(draws, draws=3, count=gpu.buffer("count", [2]))
        gpu.draw_indirect(draws, draws=2, count=gpu.buffer("count", [4]))
    gpu.draw_indirect(draws, draws=3, count=gpu.buffer("count", [3]))
    gpu.submit()

    gpu.expect.warning(check="indirect-args", command_index=1, index=4, limit=3)
    gpu.expect.error(
        "indirect-args",
        vuid="*-firstInstance-00501",
        command="vkCmdDrawIndirectCount",
        command_index=2,
    )
    samples.expect([4 * 16])
