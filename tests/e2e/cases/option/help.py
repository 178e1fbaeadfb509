# SPDX-License-Identifier: MIT
""" "help" lists the words and the variables once, and the other words still apply."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start(words="help,checks")
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch(push=[1])
    gpu.submit()

    for word in "fast", "strict", "stats", "dump", "texel-bounds", "vertex-bounds":
        gpu.expect.stderr(rf" {word}  +\w")
    for variable in "LOG", "FILTER", "SUPPRESS", "MAX_SITES", "MAX_REPORTS", "SAVE", "ON_ERROR":
        gpu.expect.stderr(f"MESA_GPU_AV_{variable}=")
    gpu.expect.error("buffer-bounds")
