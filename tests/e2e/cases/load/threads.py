# SPDX-License-Identifier: MIT
"""Threads that compile, record, submit and destroy at once each get their own errors."""

from harness import Case
from harness.stock import POKE

THREADS, ROUNDS = 6, 40


def test(case: Case) -> None:
    gpu = case.start(messenger=["error"])
    # Mesa's table of GLSL types has a lock that ThreadSanitizer cannot see, so fill it first.
    gpu.pipeline(POKE, bindings=[gpu.buffer("first", [0])])
    kept = []
    for thread in range(THREADS):
        with gpu.thread(f"thread {thread}"):
            kept.append(gpu.buffer("kept", [0]))
            pipeline = gpu.use(POKE, bindings=[kept[-1]])
            gpu.dispatch(push=[0])
            for turn in range(ROUNDS):
                data = gpu.buffer(f"{thread}/{turn}", [0] * (thread + 1))
                table = gpu.set(data)
                gpu.bind(pipeline, sets=[table])
                gpu.dispatch(push=[thread + turn % 2])
                gpu.submit(wait="semaphore" if thread % 2 else "fence")
                table.destroy()
                data.destroy()
                data.free_memory()
    gpu.join()

    for thread in range(THREADS):
        kept[thread].expect([5])
        for turn in range(1, ROUNDS, 2):
            gpu.expect.error(
                "buffer-bounds",
                resource={"name": f"{thread}/{turn}"},
                limit=4 * (thread + 1),
                command_buffer=f"thread {thread}",
            )
    gpu.expect.message("error", n=THREADS * ROUNDS // 2)
    gpu.exit()
    gpu.expect.time(invocations=THREADS * (ROUNDS + 1))
