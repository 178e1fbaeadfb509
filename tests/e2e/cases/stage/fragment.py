# SPDX-License-Identifier: MIT
"""A fragment shader's error names the pixel, which is drawn with the zero that it loaded."""

from harness import Case, Shader
from harness.stock import COVER, WHITE

LOOKUP = Shader(
    "lookup.frag",
    """
layout(binding = 0) readonly buffer Shades { float shades[]; };
layout(location = 0) out vec4 color;
void main() {
   uvec2 pixel = uvec2(gl_FragCoord.xy);
   color = vec4(shades[pixel == uvec2(3, 1) ? 2 : 1], 1, 1, 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(COVER, LOOKUP, bindings=[gpu.buffer("shades", [1.0] * 3, size=8)])
    gpu.draw()
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="color =", stage="fragment", invocation=[3, 1], count=1)
    gpu.pixels().expect([WHITE] * 7 + [0xFFFFFF00] + [WHITE] * 8)
