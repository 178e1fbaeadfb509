# SPDX-License-Identifier: MIT
"""Shader objects have rules of their own, and may take turns with pipelines."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start("shaderObject")
    data = gpu.buffer("data", [0] * 3, size=8)
    shader = gpu.pipeline(POKE, bindings=[data], form="objects", names=["loose"])
    pipeline = gpu.pipeline(POKE, bindings=[data], name="fixed")
    for item, slot in (shader, 1), (pipeline, 2), (shader, 2):
        gpu.bind(item)
        gpu.dispatch(push=[slot])
    gpu.submit()

    gpu.expect.error(
        "buffer-bounds", vuid="*-storageBuffers-06936", pipeline="fixed", command_index=1
    )
    gpu.expect.error(
        "buffer-bounds",
        at="= 5",
        vuid="VUID-vkCmdDispatch-None-08613",
        name="loose",
        command_index=2,
    )
    data.expect([0, 5, 0])
