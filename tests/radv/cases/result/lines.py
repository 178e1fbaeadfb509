# SPDX-License-Identifier: MIT
"""Line counters are decoded in the clock's unit, also for a shader that comes from the cache."""

from harness import Case
from harness.shim import COMPUTE, Card
from harness.stock import POKE


def test(case: Case) -> None:
    for _ in "compiled", "cached":
        card = Card(case, words="lines")
        gpu = card.gpu
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch()
        cb = gpu.finish()

        # Invocations, the clock's cost, and the only line.
        card.plant_lines(card.launches(cb)[0].record, COMPUTE, [64, 100, 800])
        gpu.submit(cb)
        gpu.exit()

        tick = 10 if card.chip in ("navi21", "navi31") else 1
        gpu.expect.record("line", at="words[slot]", hits=64, cycles=700 * tick)
        gpu.expect.time(cycles=700 * tick)
