# SPDX-License-Identifier: MIT
"""With the feature off, a pointer to freed memory loses the device, and a live one does not."""

from harness import Case
from harness.stock import MOVE

PLAYER_FAILURE = 99


def test(case: Case) -> None:
    gpu = case.start(words=None)
    source, target = gpu.buffer("source", [7]), gpu.buffer("target", [0])
    addresses = [source.address(), target.address()]
    gpu.use(MOVE)
    gpu.dispatch(push=addresses)
    gpu.submit()
    target.expect([7])

    target.destroy()
    target.free_memory()
    gpu.dispatch(push=addresses)
    commands = gpu.finish()
    gpu.submit(commands)
    gpu.submit(commands)
    gpu.exit(PLAYER_FAILURE)
    gpu.expect.executor(f"fault: write to {addresses[1]:#x}, .* in a compute shader at .*_store_")
    gpu.expect.executor("reset")
