# SPDX-License-Identifier: MIT
"""A secondary command buffer counts each time that it is executed."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start(words="time")
    pipeline = gpu.pipeline(POKE, bindings=[gpu.buffer("data", [0])])
    with gpu.secondary("inner") as inner:
        gpu.bind(pipeline)
        gpu.dispatch(5, push=[0])
    for times in 2, 1:
        for _ in range(times):
            gpu.execute(inner)
        gpu.submit()
    gpu.exit()

    gpu.expect.time(invocations=15, draws=3)
