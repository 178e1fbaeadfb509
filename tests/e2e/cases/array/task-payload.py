# SPDX-License-Identifier: MIT
"""The task payload's arrays are checked in both stages."""

from harness import Case, Shader
from harness.stock import PAINT

PAYLOAD = """
layout(push_constant) uniform Push { uint put, get; };
struct Payload { uint lods[4]; uint guard; };
taskPayloadSharedEXT Payload payload;
"""
CULL = Shader(
    "cull.task",
    PAYLOAD
    + """
void main() {
   payload.guard = 77;
   payload.lods[put] = 5;
   EmitMeshTasksEXT(1, 1, 1);
}
""",
)
EXPAND = Shader(
    "expand.mesh",
    PAYLOAD
    + """
layout(points, max_vertices = 1, max_primitives = 1) out;
layout(binding = 0) buffer Out { uvec2 seen[]; };
void main() {
   seen[get - 3] = uvec2(payload.lods[get], payload.guard);
   SetMeshOutputsEXT(0, 0);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("taskShader")
    seen = gpu.buffer("seen", [9] * 4)
    gpu.use(CULL, EXPAND, PAINT, bindings=[seen])
    gpu.draw_mesh(push=[3, 3])
    gpu.draw_mesh(push=[4, 4])
    gpu.submit()

    gpu.expect.error("array-bounds", at="lods[put]", stage="task", index=4, limit=4)
    gpu.expect.error("array-bounds", at="lods[get]", stage="mesh", index=4, limit=4)
    seen.expect([5, 77, 0, 77])
