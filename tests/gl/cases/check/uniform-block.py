# SPDX-License-Identifier: MIT
"""Only the loads past a short range give zero, although unrolling makes copies of one site."""

from harness.opengl import COVER, glsl

SUM = glsl(
    "sum.frag",
    """
layout(std140, binding = 2) uniform Table { uint rows[4]; };
out vec4 color;
void main() {
   uint sum = 0;
   for (int i = 0; i < 4; i++)
      sum += rows[i];
   color = unpackUnorm4x8(sum);
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(COVER, SUM)
    table = gl.buffer([1, 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0, 8, 0, 0, 0], 2, "UNIFORM", size=52)
    gl.draw()
    assert set(gl.pixels()) == {15}
    gl.expect.record("error", n=0)

    gl.BindBufferRange("GL_UNIFORM_BUFFER", 2, table, 0, 48)
    gl.draw()
    assert set(gl.pixels()) == {7}
    gl.expect.error("buffer-bounds", at="sum +=", offset=48, size=4, limit=48, binding=2, count=256)
