# SPDX-License-Identifier: MIT
"""Each generation reads a clock that does not wrap within a wave, and the record names its unit."""

from harness import Case, at_least
from harness.shim import COMPUTE, Card
from harness.stock import POKE

# The instruction that reads the clock, the unit, and the length of a tick in it.
CLOCKS = {
    "polaris10": ("s_memtime", "clocks", 1),
    "vega10": ("s_memtime", "clocks", 1),
    "navi21": ("s_memrealtime", "ns", 10),
    "navi31": ("s_sendmsg_rtn_b64", "ns", 10),
    "gfx1201": ("s_getreg_b32", "clocks", 1),
}


def test(case: Case) -> None:
    card = Card(case, words="time", env={"RADV_DEBUG": "dumpibs,cs,asm"})
    gpu = card.gpu
    instruction, unit, tick = CLOCKS[card.chip]
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch()
    cb = gpu.finish()

    card.plant_time(card.launches(cb)[0].record, COMPUTE, ticks=3 << 32, invocations=64)
    gpu.submit(cb)
    gpu.exit()
    gpu.expect.stderr(instruction, n=at_least(2))
    gpu.expect.time(stage="compute", cycles=tick * (3 << 32), unit=unit, invocations=64, draws=2)
