# SPDX-License-Identifier: MIT
"""A geometry shader's inputs are arrays as long as its primitive."""

from harness import Case, Shader
from harness.stock import COVER, PAINT

PEEK = Shader(
    "peek.geom",
    """
layout(triangles) in;
layout(points, max_vertices = 1) out;
layout(push_constant) uniform Push { uint corner; };
layout(binding = 0) buffer Out { float heights[]; };
void main() {
   heights[corner - 2] = gl_in[corner].gl_Position.y;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("geometryShader")
    heights = gpu.buffer("heights", [9, 9])
    gpu.use(COVER, PEEK, PAINT, bindings=[heights])
    gpu.draw(push=[2])
    gpu.draw(push=[3])
    gpu.submit()

    gpu.expect.error("array-bounds", at="gl_in[corner]", stage="geometry", index=3, limit=3)
    heights.expect([3.0, 0])
