# SPDX-License-Identifier: MIT
"""Without drawIndirectFirstInstance, firstInstance must be zero, in each draw of a command."""

from harness import Case
from harness.stock import COVER, PAINT, WHITE


def test(case: Case) -> None:
    for allowed in True, False:
        gpu = case.start(without=[] if allowed else ["drawIndirectFirstInstance"])
        plain = gpu.buffer("plain", [3, 1, 0, 0] * 2 + [3, 1, 0, 1])
        indexed = gpu.buffer("indexed", [3, 1, 0, 0, 0] + [3, 1, 0, 0, 4])
        gpu.use(COVER, PAINT)
        gpu.indices(gpu.buffer("indices", [0, 1, 2]))
        with gpu.one_pass():
            gpu.draw_indirect(plain, draws=2)
            gpu.draw_indirect(plain, draws=3)
            gpu.draw_indirect(indexed, kind="indexed")
            gpu.draw_indirect(indexed, offset=20, kind="indexed")
        gpu.submit()

        if not allowed:
            gpu.expect.error(
                "indirect-args",
                vuid="VUID-VkDrawIndirectCommand-firstInstance-00501",
                command_index=1,
            )
            gpu.expect.error(
                "indirect-args",
                vuid="VUID-VkDrawIndexedIndirectCommand-firstInstance-00554",
                command_index=3,
            )
        gpu.pixels().expect([WHITE] * 16)
