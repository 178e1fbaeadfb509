# SPDX-License-Identifier: MIT
"""A binary made under other options is refused, so that the application compiles again."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    binaries = case.directory / "binaries"
    for turn, words in enumerate([None, "1", "time", None]):
        gpu = case.start("shaderObject", words=words)
        data = gpu.buffer("data", [0, 0])
        shader = gpu.use(POKE, bindings=[data], form="objects", binaries=binaries if turn else None)
        assert not shader.from_binaries
        shader.save_binaries(binaries)
        gpu.dispatch(push=[1])
        gpu.submit()
        data.expect([0, 5])
        gpu.exit()
