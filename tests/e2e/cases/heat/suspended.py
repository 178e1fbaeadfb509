# SPDX-License-Identifier: MIT
"""A pass that is suspended and resumed has one picture."""

from harness import Case
from harness.heat import filled, plane
from harness.stock import COVER, PAINT

SUSPENDING, RESUMING = 2, 4


def test(case: Case) -> None:
    gpu = case.start(words="heat")
    gpu.target()
    gpu.use(COVER, PAINT)
    for flags in SUSPENDING, SUSPENDING | RESUMING, RESUMING, 0:
        with gpu.one_pass(flags=flags):
            gpu.draw()
    gpu.submit()
    for times, record in zip((3, 1), gpu.expect.record("heat", n=2), strict=False):
        assert plane(record, "overdraw") == filled(4, times)
