# SPDX-License-Identifier: MIT
"""A frame has at most 256 pictures, and heat needs a log.  Both are explained."""

from harness import Case
from harness.stock import COVER, PAINT


def test(case: Case) -> None:
    for passes in 256, 257:
        gpu = case.start(words="heat")
        gpu.target(side=1)
        gpu.use(COVER, PAINT)
        for _ in range(passes):
            gpu.draw()
        gpu.submit()
        gpu.expect.record("heat", n=256)
        gpu.expect.warning(n=passes - 256, message="heat: only the first 256 passes*")

    gpu = case.start(words="heat", env={"MESA_GPU_AV_LOG": " "})
    gpu.exit()
    gpu.expect.stderr("heat writes its pictures to the log: set MESA_GPU_AV_LOG")
    gpu.expect.no_log()
