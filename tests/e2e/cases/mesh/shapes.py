# SPDX-License-Identifier: MIT
"""Points and lines have rules of their own for their slots and vertices."""

from harness import Case, Shader
from harness.stock import PAINT

SHAPES = [("Point", "vertex", "07045", "12335"), ("Line", "uvec2(0, vertex)", "07051", "12336")]


def test(case: Case) -> None:
    gpu = case.start("meshShader")
    for shape, value, slot_rule, vertex_rule in SHAPES:
        shader = Shader(
            f"{shape}.mesh",
            f"""
layout({shape.lower()}s, max_vertices = 8, max_primitives = 8) out;
layout(push_constant) uniform Push {{ uint slot, vertex; }};
void main() {{
   SetMeshOutputsEXT(2, 1);
   gl_MeshVerticesEXT[0].gl_Position = vec4(0, 0, 0, 1);
   gl_MeshVerticesEXT[1].gl_Position = vec4(1, 0, 0, 1);
   gl_Primitive{shape}IndicesEXT[0] = {value.replace("vertex", "0")};
   gl_Primitive{shape}IndicesEXT[slot] = {value};
}}
""",
        )
        gpu.use(shader, PAINT)
        for arguments in (0, 1), (1, 1), (0, 2):
            gpu.draw_mesh(push=arguments)
        gpu.submit()

        for rule, index in (slot_rule, 1), (vertex_rule, 2):
            gpu.expect.error(
                "mesh-output",
                at=f"{shape}IndicesEXT[slot]",
                vuid=f"VUID-Primitive{shape}IndicesEXT-Primitive{shape}IndicesEXT-{rule}",
                index=index,
                limit=index,
            )
