# SPDX-License-Identifier: MIT
"""Any invocation's bad output index is one finding: array-bounds, if mesh-output is off."""

from harness import Case, Shader
from harness.stock import PAINT, WHITE

OUTPUTS = Shader(
    "outputs.mesh",
    """
layout(local_size_x = 32) in;
layout(triangles, max_vertices = 4, max_primitives = 1) out;
layout(push_constant) uniform Push { uint vertices, vertex, weight; };
struct Skin { vec4 color; float weights[2]; };
layout(location = 0) out Skin skins[];
void main() {
   uint id = gl_LocalInvocationIndex, count = vertices;
   SetMeshOutputsEXT(count, 1);
   if (id < 3)
      gl_MeshVerticesEXT[id].gl_Position = vec4(vec2(id == 1, id == 2) * 4 - 1, 0, 1);
   if (id == 31) {
      gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
      skins[vertex] = Skin(vec4(1), float[](1, 2));
      skins[0].weights[weight] = 3;
   }
}
""",
)


def test(case: Case) -> None:
    for words in "1", "1,-mesh-output":
        gpu = case.start("meshShader", words=words)
        gpu.use(OUTPUTS, PAINT)
        for arguments in (3, 2, 1), (3, 3, 1), (3, 400_000, 1), (3, 2, 2):
            gpu.draw_mesh(push=arguments)
        gpu.submit()

        where = {"at": "skins[vertex]", "variable": "skins", "access": "store", "count": 1}
        if words == "1":
            gpu.expect.error(
                "mesh-output",
                message="an output of vertex 3 is outside the mesh, whose vertex count is 3",
                index=3,
                limit=3,
                invocation=[31],
                command_index=1,
                **where,
            )
            gpu.expect.error("mesh-output", index=400_000, limit=3, command_index=2, **where)
        else:
            gpu.expect.error("array-bounds", index=400_000, limit=4, command_index=2, **where)
        gpu.expect.error("array-bounds", at="[weight]", index=2, limit=2, command_index=3)
        gpu.pixels().expect([WHITE] * 16)
