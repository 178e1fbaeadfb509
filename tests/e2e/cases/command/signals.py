# SPDX-License-Identifier: MIT
"""An error is written by the time an event or a query shows that its command is done."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start("hostQueryReset", messenger=["error"])
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    for slot, kind in enumerate(("event", "timestamp"), 1):
        gpu.dispatch(push=[slot])
        signal = gpu.signal(kind)
        for _ in range(200):
            gpu.dispatch(push=[0])
        gpu.submit(wait="never")

        gpu.await_signal(signal)
        gpu.expect.error("buffer-bounds", offset=4 * slot, count=1)
        gpu.expect.message("error", n=slot)
        gpu.submit(wait="queue")
