# SPDX-License-Identifier: MIT
"""Without debug information an error has the offset of its instruction, and no line."""

import struct
from dataclasses import replace
from pathlib import Path

from harness import ABSENT, Case
from harness.stock import POKE

OP_STORE = 62


def test(case: Case) -> None:
    gpu = case.start()
    stripped = replace(POKE, debug="-g0")
    gpu.use(stripped, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch(push=[1])
    gpu.submit()

    spirv = Path(gpu.spirv(stripped)).read_bytes()
    for error in gpu.expect.error("buffer-bounds", file=ABSENT, line=ABSENT, source=ABSENT):
        assert struct.unpack_from("<H", spirv, error["spirv_offset"]) == (OP_STORE,)
        gpu.expect.stderr(
            f"SPIR-V offset 0x0*{error['spirv_offset']:x} of shader {error['shader']}"
        )
