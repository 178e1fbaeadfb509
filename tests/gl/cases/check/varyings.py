# SPDX-License-Identifier: MIT
"""Inputs and outputs are checked, and a uniform that the linker moves to the next stage still
is.
"""

from harness.opengl import glsl

VERTEX = glsl(
    "pass.vert",
    """
uniform int write, moved;
uniform float table[2] = float[](0.0, 1.0);
flat out uint values[3];
flat out float blue;
void main() {
   values = uint[](1, 2, 3);
   values[write] = 4;
   blue = table[moved];
   gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
}
""",
)
FRAGMENT = glsl(
    "pass.frag",
    """
uniform int read;
flat in uint values[3];
flat in float blue;
out vec4 color;
void main() {
   color = vec4(values[read] / 255.0, 0, blue, 0);
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(VERTEX, FRAGMENT)
    gl.draw(write=2, read=2, moved=1)
    assert set(gl.pixels()) == {0xFF0004}
    gl.expect.record("error", n=0)

    gl.draw(write=3)
    assert set(gl.pixels()) == {0xFF0003}
    gl.expect.error("array-bounds", at="values[write]", stage="vertex", index=3, count=3)

    gl.draw(write=0, read=3)
    assert set(gl.pixels()) == {0xFF0000}
    gl.expect.error("array-bounds", at="values[read]", stage="fragment", index=3, count=256)

    gl.draw(read=0, moved=2)
    assert set(gl.pixels()) == {4}
    (moved,) = gl.expect.error("array-bounds", variable="table", index=2, limit=2)
    assert ("line" in moved) == (moved["stage"] == "vertex")
    assert ("moved it here" in moved["message"]) == (moved["stage"] == "fragment")
