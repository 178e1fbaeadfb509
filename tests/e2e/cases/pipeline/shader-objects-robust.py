# SPDX-License-Identifier: MIT
"""A shader object's code suits every device, so the device that runs it decides what is legal."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for features, words, kind in [
        ([], "1,-strict", "error"),
        (["robustBufferAccess"], "1,-strict", None),
        (["robustBufferAccess"], "1", "warning"),
    ]:
        gpu = case.start("shaderObject", *features, words=words)
        data = gpu.buffer("data", [0] * 3, size=8)
        gpu.bind(gpu.pipeline(POKE, bindings=[data], form="objects"))
        for slot in 1, 2, 1 << 28:
            gpu.dispatch(push=[slot])
        gpu.submit()

        for command in (1, 2) if kind else ():
            gpu.expect.record(kind, check="buffer-bounds", command_index=command)
        data.expect([0, 5, 0])
