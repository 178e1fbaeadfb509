# SPDX-License-Identifier: MIT
"""An index past a sized array inside a block is a warning, except in a last member of length 1."""

from harness.opengl import glsl

LIGHTS = glsl(
    "lights.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint lights[4], count, tail[1]; };
uniform int pick;
void main() {
   lights[pick] = 7;
   tail[pick - 3] = 8;
}
""",
)


def test(case):
    gl = case.start_gl("1")
    gl.use(LIGHTS)
    data = gl.buffer([0] * 7)
    gl.dispatch(pick=3)
    gl.dispatch(pick=4)
    assert gl.read(data, 7) == [0, 0, 0, 7, 7, 8, 8]
    gl.expect.warning(check="array-bounds", at="lights[pick]", index=4, limit=4, command_index=1)
