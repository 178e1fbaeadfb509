# SPDX-License-Identifier: MIT
"""A primitive's slot, and the vertices that it names, must be among those announced."""

from harness import Case, Shader
from harness.stock import PAINT, WHITE

CONNECT = Shader(
    "connect.mesh",
    """
layout(triangles, max_vertices = 8, max_primitives = 8) out;
layout(push_constant) uniform Push { uint slot, vertex, layered; };
void main() {
   SetMeshOutputsEXT(3, 1);
   for (uint i = 0; i < 3; i++)
      gl_MeshVerticesEXT[i].gl_Position = vec4(vec2(i == 1, i == 2) * 4 - 1, 0, 1);
   gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
   gl_PrimitiveTriangleIndicesEXT[slot] = uvec3(0, 1, vertex);
   gl_MeshPrimitivesEXT[layered].gl_PrimitiveID = 7;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("meshShader")
    gpu.use(CONNECT, PAINT)
    for arguments in (0, 2, 0), (1, 2, 0), (0, 3, 0), (0, 2, 1):
        gpu.draw_mesh(push=arguments)
    gpu.submit()

    for command, at, index, rule in [
        (1, "[slot]", 1, "*IndicesEXT-07057"),
        (2, "[slot]", 3, "*IndicesEXT-12337"),
        (3, "[layered]", 1, "*-MeshEXT-12333"),
    ]:
        gpu.expect.error(
            "mesh-output", at=at, vuid=rule, index=index, limit=index, command_index=command
        )
    gpu.pixels().expect([WHITE] * 16)
