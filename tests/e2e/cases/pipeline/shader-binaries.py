# SPDX-License-Identifier: MIT
"""A shader object's binary reports its source lines, in this process and in the next."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    binaries = case.directory / "binaries"
    for first in True, False:
        gpu = case.start("shaderObject")
        data = gpu.buffer("data", [0] * 3, size=8)
        if first:
            original = gpu.pipeline(POKE, bindings=[data], form="objects")
            original.save_binaries(binaries)
            original.destroy()
        restored = gpu.use(POKE, bindings=[data], form="objects", binaries=binaries)
        gpu.dispatch(push=[1])
        gpu.dispatch(push=[2])
        gpu.submit()
        assert restored.from_binaries
        data.expect([0, 5, 0])
        gpu.exit()

        for error in gpu.expect.error("buffer-bounds", at="= 5", offset=8, command_index=1):
            case.expect_same("the hash", error["shader"])
        gpu.expect.time(invocations=2, draws=2)
