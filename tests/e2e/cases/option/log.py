# SPDX-License-Identifier: MIT
"""The log is appended to, and %p in its name is the process id."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    shared = case.file("shared.jsonl", '{"v": 1, "type": "frame"}\n')
    for log, earlier in (shared, 1), ("of-%p-%p.jsonl", 0):
        gpu = case.start(env={"MESA_GPU_AV_LOG": log})
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        gpu.submit()

        gpu.expect.record("frame", n=earlier)
        gpu.expect.error("buffer-bounds")
        gpu.expect.stderr("error: buffer-bounds")
