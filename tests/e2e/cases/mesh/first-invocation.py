# SPDX-License-Identifier: MIT
"""Counts are those of a workgroup's first invocation, whatever the others pass."""

from harness import Case, Shader
from harness.stock import PAINT, WHITE

LAUNCH = Shader(
    "launch.task",
    """
layout(local_size_x = 32) in;
void main() { EmitMeshTasksEXT(gl_LocalInvocationIndex == 0 ? 1 : 5000000, 1, 1); }
""",
)
ANNOUNCEMENTS = {
    "fewer": "SetMeshOutputsEXT(id == 0 ? 3 : 0, id == 0 ? 1 : 0);",
    "more": "SetMeshOutputsEXT(3 + 100 * id, 1 + 100 * id);",
    "branch": "uint n = 0; if (id == 0) n = 1; SetMeshOutputsEXT(3 * n, n);",
    "loop": "uint n = 1; for (uint i = 0; i < id; i++) n = 0; SetMeshOutputsEXT(3 * n, n);",
}


def mesh(name: str, announcement: str) -> Shader:
    return Shader(
        f"{name}.mesh",
        f"""
layout(local_size_x = 32) in;
layout(triangles, max_vertices = 4, max_primitives = 2) out;
void main() {{
   uint id = gl_LocalInvocationIndex;
   {announcement}
   if (id < 3)
      gl_MeshVerticesEXT[id].gl_Position = vec4(vec2(id == 1, id == 2) * 4 - 1, 0, 1);
   if (id == 31)
      gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}}
""",
    )


def test(case: Case) -> None:
    gpu = case.start("taskShader")
    for name, announcement in ANNOUNCEMENTS.items():
        gpu.target()
        gpu.use(LAUNCH, mesh(name, announcement), PAINT)
        gpu.draw_mesh()
        gpu.submit()
        gpu.pixels().expect([WHITE] * 16)
