# SPDX-License-Identifier: MIT
"""Memory stays flat over many submissions.  GPU_AV_E2E_SUBMISSIONS says how many."""

import itertools
import os

from harness import Case
from harness.stock import POKE

SUBMISSIONS = int(os.environ.get("GPU_AV_E2E_SUBMISSIONS", "8000"))
STRETCHES = 8
TURNS = SUBMISSIONS // STRETCHES // 2


def test(case: Case) -> None:
    # AddressSanitizer would otherwise hold on to freed memory.
    asan = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    gpu = case.start(env={"MESA_GPU_AV_MAX_REPORTS": "1", "ASAN_OPTIONS": asan})
    pipeline = gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch(push=[1])
    reused = gpu.finish()

    def stretch() -> int:
        for turn in range(TURNS):
            table = gpu.set(data := gpu.buffer(f"data {turn}", [0]))
            gpu.bind(pipeline, sets=[table])
            with gpu.label(f"turn {turn}"):
                gpu.dispatch(push=[1])
            gpu.submit()
            gpu.submit(reused)
            table.destroy()
            data.destroy()
            data.free_memory()
        return gpu.instance.process.resident_bytes()

    # The driver remembers a bounded number of freed buffers: fill that memory first.
    arena = gpu.buffer("arena", [0])
    for number in range(20_000):
        arena.alias(f"data {number}", 0, 4).destroy()
    sizes = [stretch() for _ in range(STRETCHES + 1)]

    # Pools of the driver's own grow in a few steps.  A leak grows in every stretch.
    steps = sorted(after - before for before, after in itertools.pairwise(sizes))
    # ThreadSanitizer's own records of locks and threads grow all the time.
    if "libtsan" not in case.settings.environment.get("LD_PRELOAD", ""):
        assert steps[STRETCHES // 4] <= 8 * 1024 and sum(steps) < 4 << 20, sizes
    gpu.exit()

    gpu.expect.error("buffer-bounds")
    gpu.expect.summary(errors=len(sizes) * TURNS * 2)
