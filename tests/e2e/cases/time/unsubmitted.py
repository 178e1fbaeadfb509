# SPDX-License-Identifier: MIT
"""Commands that are recorded but never submitted are not counted."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start(words="time")
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch(100, push=[0])
    gpu.record_again(gpu.finish())
    gpu.dispatch(2, push=[0])
    gpu.submit()
    gpu.dispatch(1000, push=[0])
    gpu.finish()
    gpu.exit()

    gpu.expect.time(invocations=2, draws=1)
