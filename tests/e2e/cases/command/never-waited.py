# SPDX-License-Identifier: MIT
"""An error that nobody waits for is written at exit, with or without a teardown."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for tear_down in True, False:
        gpu = case.start(env={"MESA_GPU_AV_ON_ERROR": "exit:6"})
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        gpu.submit(wait="never")
        gpu.exit(6, tear_down)
        gpu.expect.error("buffer-bounds", at="= 5")
