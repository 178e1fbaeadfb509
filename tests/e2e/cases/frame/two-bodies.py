# SPDX-License-Identifier: MIT
"""With MESA_GPU_AV_FRAMES, both a shader's timed body and its untimed one draw the same."""

from harness import Case
from harness.stock import COVER, PAINT, WHITE


def test(case: Case) -> None:
    for frames in "0:1", "1:1":
        gpu = case.start(words="time", env={"MESA_GPU_AV_FRAMES": frames})
        gpu.use(COVER, PAINT)
        gpu.draw()
        gpu.submit()
        gpu.pixels().expect([WHITE] * 16)
