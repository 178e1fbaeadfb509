# SPDX-License-Identifier: MIT
"""Without timing, only a shader with a finding is saved: byte for byte, under its hash."""

from dataclasses import replace
from pathlib import Path

from harness import Case
from harness.stock import POKE

STRIPPED = replace(POKE, debug="-g0")


def test(case: Case) -> None:
    directory = case.directory / "saved"
    gpu = case.start(words="checks", env={"MESA_GPU_AV_SAVE": str(directory)})
    data = gpu.buffer("data", [0])
    for shader, slot in (POKE, 0), (STRIPPED, 1):
        gpu.use(shader, bindings=[data])
        gpu.dispatch(push=[slot])
    gpu.submit()

    for error in gpu.expect.error("buffer-bounds", command_index=1):
        (saved,) = directory.iterdir()
        assert saved.name == f"{error['shader']}.spv"
        assert saved.read_bytes() == Path(gpu.spirv(STRIPPED)).read_bytes()
