# SPDX-License-Identifier: MIT
"""Threads may submit at once to a queue that locks itself, and all their work is accounted for."""

from harness import Case
from harness.stock import POKE

THREADS, ROUNDS = 6, 1500


def test(case: Case) -> None:
    gpu = case.start("internallySynchronizedQueues")
    pipeline = gpu.pipeline(POKE, bindings=[gpu.buffer("data", [0] * THREADS)])
    for thread in range(THREADS):
        with gpu.thread(f"thread {thread}"):
            gpu.bind(pipeline)
            with gpu.label("work"):
                gpu.dispatch(push=[thread])
            commands = gpu.finish()
            for _ in range(ROUNDS):
                gpu.submit(commands, wait="queue" if thread % 2 else "fence")
    gpu.join()
    gpu.exit()
    gpu.expect.time(draws=THREADS * ROUNDS)
