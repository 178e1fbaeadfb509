# SPDX-License-Identifier: MIT
"""NGG culling runs a part of a vertex shader twice, which would count its faults twice."""

import re

from harness import Case, Shader, Skip
from harness.stock import PAINT

PLACE = Shader(
    "place.vert",
    """
layout(binding = 0) readonly buffer In { vec4 places[]; };
void main() { gl_Position = places[gl_VertexIndex]; }
""",
)


def test(case: Case) -> None:
    def count(words: str | None, intrinsic: str) -> int:
        gpu = case.start(words=words, env={"RADV_DEBUG": "vs,nir", "RADV_PERFTEST": "nggc"})
        gpu.use(PLACE, PAINT, bindings=[gpu.buffer("places", [0] * 12)])
        nir = gpu.instance.process.read("stderr").rpartition("shader: MESA_SHADER_VERTEX")[2]
        return len(re.findall(f"@{intrinsic} ", nir))

    # Culling compacts the vertices in shared memory.
    if not count(None, "store_shared"):
        raise Skip("the chip does not cull in shaders")
    assert count("checks", "store_shared") == 0
    assert count("checks", "global_atomic_swap_amd") == 1
