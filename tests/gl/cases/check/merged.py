# SPDX-License-Identifier: MIT
"""Accesses that the linker merges or forwards are each reported, and a float input gives zero."""

from harness.opengl import glsl

TWICE = glsl(
    "twice.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint result[3]; };
layout(std430, binding = 1) buffer Data { uint items[]; };
uniform int pick;
void main() {
   uint first = items[pick];
   uint second = items[pick] + 1;
   items[pick] = 7;
   uint third = items[pick] + 2;
   result = uint[](first, second, third);
}
""",
)
VERTEX = glsl(
    "fill.vert",
    """
out float values[2];
void main() {
   gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
   values = float[](gl_VertexID + 1, gl_VertexID + 2);
}
""",
)
FRAGMENT = glsl(
    "fill.frag",
    """
uniform int pick;
in float values[2];
out vec4 color;
void main() { color = vec4(values[pick]); }
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(TWICE)
    out = gl.buffer([9] * 3)
    gl.buffer([5], 1)
    gl.dispatch(pick=0)
    assert gl.read(out, 3) == [5, 6, 9]
    gl.dispatch(pick=1)
    assert gl.read(out, 3) == [0, 1, 2]
    for at in "uint first", "uint second", "= 7", "uint third":
        gl.expect.error("buffer-bounds", at=at, offset=4, count=1, variable="items")

    gl.use(VERTEX, FRAGMENT)
    gl.draw(pick=2)
    assert set(gl.pixels()) == {0}
    gl.expect.error("array-bounds", at="vec4(values[pick])", index=2)
