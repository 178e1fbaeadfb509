# SPDX-License-Identifier: MIT
"""RADV accepts an allocation of no bytes, and so the checks do."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    gpu.send("empty_memory")
    data = gpu.buffer("data", [0])
    gpu.use(POKE, bindings=[data])
    gpu.dispatch(push=[0])
    gpu.submit()
    data.expect([5])
