# SPDX-License-Identifier: MIT
"""A guarded load that the linker hoists into the vertex shader is no error, and keeps its bits."""

from harness.opengl import glsl

VERTEX = glsl(
    "shade.vert",
    """
out vec3 normal;
void main() {
   gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
   normal = gl_Position.xyw / 3;
}
""",
)
FRAGMENT = glsl(
    "shade.frag",
    """
uniform float gain[2] = float[](0.3, 0.7);
uniform int pick;
in vec3 normal;
out vec4 color;
void main() {
   color = vec4(1);
   if (pick >= 0)
      color.rgb = normal * gain[pick];
}
""",
)


def test(case):
    for words in None, "1":
        gl = case.start_gl(words)
        gl.use(VERTEX, FRAGMENT)
        case.expect_same("resources", gl.resources())
        for pick in 1, -1:
            gl.draw(pick=pick)
            case.expect_same(f"pixels {pick}", gl.pixels())
    gl.expect.warning(n=range(2), check="array-bounds", message="*may not have run it", index=-1)
