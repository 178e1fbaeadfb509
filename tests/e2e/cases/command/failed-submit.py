# SPDX-License-Identifier: MIT
"""A submission that runs out of memory loses neither earlier work that waits, nor later work."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    commands = []
    for slot in 1, 2, 3:
        gpu.dispatch(push=[slot])
        commands.append(gpu.finish())

    gpu.send("submit", cb=commands[0], wait="semaphore", failing=commands[1])
    gpu.expect.error("buffer-bounds", offset=4)
    gpu.submit(commands[2])
    gpu.expect.error("buffer-bounds", offset=12)
