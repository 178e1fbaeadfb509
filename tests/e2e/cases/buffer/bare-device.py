# SPDX-License-Identifier: MIT
"""Checks need no feature, extension or version from the application."""

from dataclasses import replace

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start(bare=True)
    data = gpu.buffer("data", [0] * 3, size=8)
    gpu.use(replace(POKE, target="vulkan1.0"), bindings=[data])
    gpu.dispatch(push=[1])
    gpu.dispatch(push=[2])
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="= 5", vuid="*-storageBuffers-06936", offset=8)
    data.expect([0, 5, 0])
