# SPDX-License-Identifier: MIT
"""Without source, a site's first finding has the instructions that made its address."""

import re
from dataclasses import replace

from harness import ABSENT, Case, Shader

SCALED = Shader(
    "scaled.comp",
    """
layout(push_constant) uniform Push { uint slot; };
layout(binding = 0) buffer Data { uint words[]; };
void main() {
   uint value = slot ^ 9u;
   uint place = slot * 3u;
   words[place] = value;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0])
    for shader in replace(SCALED, debug="-g0"), SCALED:
        gpu.use(shader, bindings=[data])
        gpu.dispatch(push=[1])
        gpu.dispatch(push=[1])
    gpu.submit()

    for error in gpu.expect.error("buffer-bounds", command_index=0):
        lines = error["instructions"]
        opcodes = [re.search(r"Op(\w+)", line)[1] for line in lines]
        assert opcodes == [
            "AccessChain",
            "Load",
            "IMul",
            "Store",
            "Load",
            "AccessChain",
            "Store",
        ], lines
        assert lines[2].endswith("%uint_3") and lines[5].endswith("; set 0, binding 0"), lines
        gpu.expect.stderr(f"0x0*{error['spirv_offset']:x} \\| {lines[-1]}")
    for command in 1, 2, 3:
        gpu.expect.error("buffer-bounds", command_index=command, instructions=ABSENT)
