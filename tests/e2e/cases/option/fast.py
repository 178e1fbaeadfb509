# SPDX-License-Identifier: MIT
""" "fast" reports the same errors and lets the accesses through."""

from harness import Case
from harness.stock import MOVE


def test(case: Case) -> None:
    for words, past_the_end in ("1", 0), ("1,fast", 8):
        gpu = case.start(words=words)
        source, target = gpu.buffer("source", [8]), gpu.buffer("target", [0] * 4, size=8)
        gpu.use(MOVE)
        gpu.dispatch(push=[source.address(), target.address(8)])
        gpu.submit()

        gpu.expect.error("address-bounds", access="store", address=target.address(8))
        target.expect([0, 0, past_the_end, 0])
