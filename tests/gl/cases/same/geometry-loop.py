# SPDX-License-Identifier: MIT
"""A check may keep a geometry shader's loop rolled, and each vertex still has its own inputs."""

from harness.opengl import COVER, SIDE, glsl

GEOMETRY = glsl(
    "ramp.geom",
    """
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
uniform int count;
out vec4 ramp[4];
void main() {
   for (int i = 0; i < 3; i++) {
      gl_Position = gl_in[i].gl_Position;
      for (int j = 0; j < 4; j++)
         ramp[j] = vec4(0);
      for (int j = 0; j < count; j++)
         ramp[j] = vec4(j);
      EmitVertex();
   }
}
""",
)
PICK = glsl(
    "pick.frag", "uniform int pick; in vec4 ramp[4]; out vec4 c; void main() { c = ramp[pick]; }"
)


def test(case):
    for words in None, "1":
        gl = case.start_gl(words)
        gl.use(COVER, GEOMETRY, PICK)
        gl.draw(count=4, pick=3)
        assert gl.pixels() == [0xFFFFFFFF] * SIDE * SIDE
