# SPDX-License-Identifier: MIT
"""A control shader's inputs end with the patch, and not at gl_MaxPatchVertices."""

from harness.opengl import COVER, glsl

CONTROL = glsl(
    "pick.tesc",
    """
layout(vertices = 1) out;
uniform int pick;
patch out float w;
void main() {
   gl_TessLevelOuter = float[](1, 1, 1, 1);
   gl_TessLevelInner = float[](1, 1);
   w = gl_in[pick].gl_Position.w;
}
""",
)
EVALUATION = glsl(
    "pick.tese",
    """
layout(triangles) in;
patch in float w;
out float red;
void main() {
   red = w;
   gl_Position = vec4(gl_TessCoord.xy * 4 - 1, 0, 1);
}
""",
)
FRAGMENT = glsl("pick.frag", "in float red; out vec4 c; void main() { c = vec4(red, 0, 0, 0); }")


def test(case):
    gl = case.start_gl()
    gl.use(COVER, CONTROL, EVALUATION, FRAGMENT)
    for pick, pixel in (2, 0xFF), (3, 0):
        gl.set(pick=pick)
        gl.DrawArrays("GL_PATCHES", 0, 3)
        assert set(gl.pixels()) == {pixel}
    gl.expect.error("array-bounds", at="gl_in[pick]", index=3, limit=3, command_index=1)
