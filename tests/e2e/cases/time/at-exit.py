# SPDX-License-Identifier: MIT
"""A program that never destroys its device still gets its profile and its summary."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch(7, push=[0])
    gpu.submit()
    gpu.expect.time(n=0)
    gpu.exit(tear_down=False)

    gpu.expect.time(invocations=7, draws=1)
    gpu.expect.record("summary", errors=0, shaders=1)
