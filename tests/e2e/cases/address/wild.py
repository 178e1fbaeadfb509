# SPDX-License-Identifier: MIT
"""Null, tiny, huge and non-canonical addresses are reported and harm nothing."""

from harness import U64, Case
from harness.stock import MOVE


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [1, 1])
    wild = [0, 16, 2**47, 2**64 - 4, data.address() ^ 2**48, data.address() ^ 2**63]
    gpu.use(MOVE)
    for address in wild:
        gpu.dispatch(push=[U64(address), data.address()])
        gpu.dispatch(push=[data.address(4), U64(address)])
    gpu.submit()

    for address in wild:
        for access in "load", "store":
            gpu.expect.error("address-bounds", access=access, address=address)
    data.expect([0, 1])
