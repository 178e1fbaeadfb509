# SPDX-License-Identifier: MIT
"""The word before a buffer is outside it, and the message names that buffer."""

from harness import Case
from harness.stock import MOVE


def test(case: Case) -> None:
    gpu = case.start()
    memory = gpu.buffer("memory", [1] * 512, size=4)
    inner = memory.alias("inner", 1024, 64)
    gpu.use(MOVE)
    gpu.dispatch(push=[inner.address(-4), inner.address()])
    gpu.submit()

    gpu.expect.error("address-bounds", address=inner.address(-4), resource={"name": "inner"})
    memory.expect([1, 0, 1], offset=1020)
