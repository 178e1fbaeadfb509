# SPDX-License-Identifier: MIT
"""Shader objects of one call are compiled and refused each for itself."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start("shaderObject", "descriptorBuffer")
    data = gpu.buffer("data", [0] * 3, size=8)
    tables = [gpu.set(data.storage(), via="buffer"), gpu.set(data)]
    batch = [gpu.pipeline(POKE, sets=[table], form="objects") for table in tables]
    gpu.expect.stderr("not checked: samplers .* in descriptor buffers")

    path = gpu.spirv(POKE)

    def create_again(as_binary: list[bool]) -> None:
        ids = [item.objects[0].id for item in batch]
        layouts = [table.layout for table in tables]
        gpu.send("shaders", ids=ids, path=path, set_layouts=layouts, as_binary=as_binary)

    # The same code is instrumented in two ways, of which only one knows of freed buffers.
    create_again([False, False])
    gpu.bind(batch[1])
    gpu.dispatch(push=[1])
    commands = gpu.finish()
    data.destroy()
    gpu.submit(commands)
    gpu.expect.error("descriptor-invalid", at="= 5", resource={"name": "data"})
    data.expect([0, 0, 0])

    # The first null handle tells the application which shader is at fault.
    create_again([False, True])
    assert [bool(item.objects[0].handle) for item in batch] == [True, False]
