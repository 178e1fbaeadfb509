# SPDX-License-Identifier: MIT
""" "exit:N" changes the status only after an error, and "abort" stops once the first is written."""

import signal

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for action, slot, status in [
        ("continue", 1, 0),
        ("exit:17", 1, 17),
        ("exit:17", 0, 0),
        ("abort", 0, 0),
        ("abort", 1, -signal.SIGABRT),
    ]:
        gpu = case.start(env={"MESA_GPU_AV_ON_ERROR": action})
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        for _ in range(2):
            gpu.dispatch(push=[slot])
            gpu.submit()
        gpu.exit(status)

        if status < 0:
            gpu.expect.error("buffer-bounds", n=1)
            gpu.expect.no_summary_needed()
        else:
            gpu.expect.error("buffer-bounds", n=2 * slot)
