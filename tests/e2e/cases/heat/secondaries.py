# SPDX-License-Identifier: MIT
"""A secondary adds to its primary's picture.  In two passes at once it spoils both, and says so."""

from harness import Case
from harness.heat import filled, plane
from harness.stock import COVER, PAINT


def test(case: Case) -> None:
    gpu = case.start(words="heat")
    gpu.target()
    paint = gpu.pipeline(COVER, PAINT)
    with gpu.secondary("inner", in_pass=True) as inner:
        gpu.bind(paint)
        gpu.draw()

    def run(*passes: int) -> None:
        for times in passes:
            with gpu.one_pass(secondaries=True):
                for _ in range(times):
                    gpu.execute(inner)
        gpu.submit()

    run(2)
    run(1, 1)
    run(3)
    gpu.expect.warning(message="heat: some passes have no picture*")
    for times, record in zip((2, 3), gpu.expect.record("heat", n=2), strict=False):
        assert plane(record, "overdraw") == filled(4, times)
