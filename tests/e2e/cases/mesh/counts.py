# SPDX-License-Identifier: MIT
"""A mesh shader may announce as many vertices and primitives as it declares, and no more."""

from harness import Case, Shader
from harness.stock import PAINT, WHITE

ANNOUNCE = Shader(
    "announce.mesh",
    """
layout(triangles, max_vertices = 4, max_primitives = 2) out;
layout(push_constant) uniform Push { uint vertices, primitives; };
void main() {
   SetMeshOutputsEXT(vertices, primitives);
   for (uint i = 0; i < min(vertices, 4); i++)
      gl_MeshVerticesEXT[i].gl_Position = vec4(vec2(i & 1, i >> 1) * 2 - 1, 0, 1);
   for (uint i = 0; i < min(primitives, 2); i++)
      gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1, 2) + i;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("meshShader")
    gpu.use(ANNOUNCE, PAINT)
    for counts in (4, 2), (5, 2), (4, 3), (4, 4_000_000):
        gpu.draw_mesh(push=counts)
    gpu.submit()

    for command, index, limit, rule in (
        (1, 5, 4, "07332"),
        (2, 3, 2, "07333"),
        (3, 4_000_000, 2, "07333"),
    ):
        gpu.expect.error(
            "mesh-output",
            at="SetMeshOutputsEXT",
            stage="mesh",
            vuid=f"VUID-RuntimeSpirv-MeshEXT-{rule}",
            index=index,
            limit=limit,
            command_index=command,
        )
    gpu.pixels().expect([WHITE] * 16)
