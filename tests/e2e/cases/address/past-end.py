# SPDX-License-Identifier: MIT
"""A buffer's last word is silent.  The memory after it is not the buffer's, though it is mapped."""

from harness import Case
from harness.stock import MOVE


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("nodes", range(1, 9), size=20)
    gpu.use(MOVE)
    for source, target in (16, 0), (20, 4), (0, 20):
        gpu.dispatch(push=[data.address(source), data.address(target)])
    gpu.submit()

    for command, at, access in (1, "= from.value", "load"), (2, "to.value =", "store"):
        gpu.expect.error(
            "address-bounds",
            at=at,
            access=access,
            vuid="VUID-RuntimeSpirv-PhysicalStorageBuffer64-11819",
            address=data.address(20),
            size=4,
            resource={"name": "nodes", "handle": data.handle, "size": 20, "freed": False},
            command_index=command,
        )
    data.expect([5, 0, 3, 4, 5, 6, 7, 8])
