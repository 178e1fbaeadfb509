# SPDX-License-Identifier: MIT
"""An unknown word gets one warning, with the valid words, however many devices there are."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start(words="buffer-bonds,buffer-bounds")
    gpu.another_device()
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch(push=[1])
    gpu.submit()

    gpu.expect.stderr("buffer-bonds")
    gpu.expect.stderr("buffer-bonds.*printf.*array-bounds")
    gpu.expect.record("start", n=2, checks=["buffer-bounds"])
    gpu.expect.error("buffer-bounds")
