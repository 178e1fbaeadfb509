# SPDX-License-Identifier: MIT
"""A shader that comes from the cache has the same profile of its lines."""

from harness import Case, at_least
from harness.stock import SPIN

NO_COMPILING = 0x100


def test(case: Case) -> None:
    for flags in 0, NO_COMPILING:
        gpu = case.start(words="lines")
        gpu.use(SPIN, bindings=[gpu.buffer("results", [0] * 16)], flags=flags)
        gpu.dispatch(push=[10])
        gpu.submit()
        gpu.exit()

        (line,) = gpu.expect.record("line", at="the work", hits=160, cycles=at_least(1))
        case.expect_same("the cycles", line["cycles"])
