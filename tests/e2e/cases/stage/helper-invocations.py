# SPDX-License-Identifier: MIT
"""Helpers beyond a primitive's edge may run out of bounds, and are not reported."""

from harness import Case, Shader
from harness.stock import COVER, WHITE

SLOPE = Shader(
    "slope.frag",
    """
layout(binding = 0) readonly buffer Heights { float heights[]; };
layout(location = 0) out vec4 color;
void main() {
   uvec2 pixel = uvec2(gl_FragCoord.xy);
   float height = heights[pixel.y * 3 + pixel.x];
   color = vec4(height + min(fwidth(height), 0));
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.target(side=3)  # the last row and column of quads hang over the edge
    gpu.use(COVER, SLOPE, bindings=[gpu.buffer("heights", [1.0] * 9)])
    gpu.draw()
    gpu.submit()
    gpu.pixels().expect([WHITE] * 9)
