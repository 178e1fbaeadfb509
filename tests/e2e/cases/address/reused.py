# SPDX-License-Identifier: MIT
"""A new buffer at a freed buffer's address is valid, as far as its own size."""

from harness import Case
from harness.stock import MOVE


def test(case: Case) -> None:
    gpu = case.start()
    memory = gpu.buffer("memory", range(256), size=8)
    memory.alias("old", 512, 512).destroy()
    new = memory.alias("new", 512, 64)
    gpu.use(MOVE)
    gpu.dispatch(push=[new.address(60), memory.address()])
    gpu.dispatch(push=[new.address(400), memory.address(4)])
    gpu.submit()

    gpu.expect.error(
        "address-bounds", address=new.address(400), resource={"name": "old", "freed": True}
    )
    memory.expect([143, 0])
