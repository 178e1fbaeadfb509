# SPDX-License-Identifier: MIT
"""A destroyed pipeline's shader is counted once, and still has its lines when it comes back."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0])
    for slot in 0, 1, 0, 1:
        pipeline = gpu.use(POKE, bindings=[data])
        gpu.dispatch(push=[slot])
        gpu.submit()
        pipeline.destroy()
    gpu.exit()

    gpu.expect.error("buffer-bounds", at="= 5", n=2)
    gpu.expect.stderr(r"2 times  buffer-bounds at .*poke.comp:\d")
    gpu.expect.time(draws=4, file="*poke.comp")
    gpu.expect.summary(shaders=1)
