# SPDX-License-Identifier: MIT
"""An indirect draw in a secondary command buffer is checked inside the primary's render pass."""

from harness import Case
from harness.stock import COVER, PAINT, WHITE


def test(case: Case) -> None:
    gpu = case.start()
    pipeline = gpu.pipeline(COVER, PAINT)
    draws = gpu.buffer("draws", [3, 1, 0, 0, 0])
    with gpu.secondary("inner", in_pass=True) as inner:
        gpu.bind(pipeline)
        gpu.indices(gpu.buffer("indices", [0, 1, 2]))
        gpu.draw_indirect(draws, kind="indexed")
    with gpu.one_pass(secondaries=True):
        gpu.execute(inner)
    commands = gpu.finish()

    draws.write([4])
    gpu.submit(commands)
    gpu.expect.error("indirect-args", vuid="*-08798", command="vkCmdDrawIndexedIndirect")
    gpu.pixels().expect([0] * 16)

    draws.write([3])
    gpu.submit(commands)
    gpu.expect.record("error", n=1)
    gpu.pixels().expect([WHITE] * 16)
