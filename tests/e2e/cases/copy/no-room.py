# SPDX-License-Identifier: MIT
"""Copies share the room of indirect draws.  Where it runs out, a warning says so."""

from harness import U64, Case
from harness.stock import COVER, PAINT

_COPIES = 200  # more than is exempt
_DRAWS = (64 * 2**20 - 24 * _COPIES) // 16


def test(case: Case) -> None:
    for draws, fits in (_DRAWS, True), (_DRAWS + 1, False):
        gpu = case.start("indirectMemoryCopy", without=["drawIndirectFirstInstance"])
        source, target = gpu.buffer("source", [7, 7]), gpu.buffer("target", [0, 0])
        copies = gpu.buffer("", [source.address(), target.address(), U64(6)], size=24 * _COPIES)
        copies.write([0] * 6 * (_COPIES - 1), 24)

        gpu.use(COVER, PAINT)
        gpu.draw_indirect(gpu.buffer("", size=16 * draws), draws=draws, count=gpu.buffer("", [0]))
        gpu.record("copy_indirect", address=copies.address(), count=_COPIES, stride=24)
        gpu.submit()

        gpu.expect.error("copy-args", message="in copy 0, the size 6 is not a multiple of 4")
        gpu.expect.warning(message="*room for 64 MiB*not dropped", n=0 if fits else 1)
        target.expect([0 if fits else 7])
        gpu.exit()
