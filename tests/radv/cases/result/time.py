# SPDX-License-Identifier: MIT
"""Each generation reads a clock that does not wrap within a wave, and the record names its unit."""

from harness import Case, at_least, between
from harness.stock import SPIN

TURNS = 1000

# The instruction that reads the clock, the unit, and the length of a tick in it.
CLOCKS = {
    "polaris10": ("s_memtime", "clocks", 1),
    "vega10": ("s_memtime", "clocks", 1),
    "navi21": ("s_memrealtime", "ns", 10),
    "navi31": ("s_sendmsg_rtn_b64", "ns", 10),
    "gfx1201": ("s_getreg_b32", "clocks", 1),
}


def test(case: Case) -> None:
    instruction, unit, tick = CLOCKS[case.settings.environment["AMDGPU_GPU_ID"]]
    gpu = case.start(words="time", env={"RADV_DEBUG": "cs,asm"})
    gpu.use(SPIN, bindings=[gpu.buffer("results", [0] * 16)])
    gpu.dispatch(push=[TURNS])
    gpu.submit()
    gpu.exit()

    # The executor's clock ticks once for each instruction, and a turn has fewer than 40.
    gpu.expect.stderr(instruction, n=at_least(2))
    gpu.expect.time(cycles=between(4 * TURNS * tick, 40 * TURNS * tick), unit=unit, invocations=16)
