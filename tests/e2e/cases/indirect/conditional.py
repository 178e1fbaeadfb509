# SPDX-License-Identifier: MIT
"""A command that conditional rendering discards is not judged."""

from harness import Case
from harness.stock import COVER, PAINT, POKE


def test(case: Case) -> None:
    gpu = case.start("conditionalRendering", without=["drawIndirectFirstInstance"])
    visible, data = gpu.buffer("visible", [0]), gpu.buffer("data", [0] * 2)
    bad = gpu.buffer("bad", [3, gpu.limits["maxComputeWorkGroupCount[1]"] + 1, 1, 1])
    with gpu.only_if(visible):
        gpu.use(COVER, PAINT)
        gpu.draw_indirect(bad)
        gpu.use(POKE, bindings=[data])
        gpu.dispatch_indirect(bad, push=[0])
        gpu.dispatch_indirect(gpu.buffer("good", [1, 1, 1]), push=[1])
    commands = gpu.finish()

    gpu.submit(commands)
    gpu.expect.record("error", n=0)
    data.expect([0, 0])

    visible.write([1])
    gpu.submit(commands)
    gpu.expect.error("indirect-args", command="vkCmdDrawIndirect")
    gpu.expect.error("indirect-args", command="vkCmdDispatchIndirect", command_index=1)
    data.expect([0, 5])
