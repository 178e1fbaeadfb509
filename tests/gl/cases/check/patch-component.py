# SPDX-License-Identifier: MIT
"""A control shader's store past the components of an output is reported."""

from harness.opengl import COVER, glsl

CONTROL = glsl(
    "tint.tesc",
    """
layout(vertices = 1) out;
uniform int pick;
patch out vec3 tint;
void main() {
   gl_TessLevelOuter = float[](1, 1, 1, 1);
   gl_TessLevelInner = float[](1, 1);
   tint = vec3(0);
   tint[pick] = 1;
}
""",
)
EVALUATION = glsl(
    "tint.tese",
    """
layout(triangles) in;
patch in vec3 tint;
out vec3 shade;
void main() {
   shade = tint;
   gl_Position = vec4(gl_TessCoord.xy * 4 - 1, 0, 1);
}
""",
)
FRAGMENT = glsl("tint.frag", "in vec3 shade; out vec4 c; void main() { c = vec4(shade, 0); }")


def test(case):
    gl = case.start_gl()
    gl.use(COVER, CONTROL, EVALUATION, FRAGMENT)
    for pick, pixel in (2, 0xFF0000), (3, 0):
        gl.set(pick=pick)
        gl.DrawArrays("GL_PATCHES", 0, 3)
        assert set(gl.pixels()) == {pixel}
    fields = {"variable": "tint", "access": "store", "index": 3, "limit": 3}
    gl.expect.error("array-bounds", at="tint[pick]", command_index=1, **fields)
