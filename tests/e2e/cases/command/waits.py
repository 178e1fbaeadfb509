# SPDX-License-Identifier: MIT
"""An error is written by the time the application learns, in any way, that its work is done."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    waits = "fence", "poll fence", "semaphore", "poll semaphore", "queue", "device"
    for slot, wait in enumerate(waits, 1):
        gpu.dispatch(push=[slot])
        gpu.submit(gpu.finish(), wait=wait)
        gpu.expect.error("buffer-bounds", offset=4 * slot)
