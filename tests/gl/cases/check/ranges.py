# SPDX-License-Identifier: MIT
"""A range that is one byte short fails the word that needs that byte, whether the host or the
shader tests it.  An index whose offset wraps round is blocked too.
"""

from harness.opengl import glsl

COPY = glsl(
    "copy.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Fixed { uint first, second; };
layout(std430, binding = 1) buffer Items { uint items[]; };
uniform int pick, count;
void main() {
   first = 1;
   if (count > 1) second = 2;
   for (int i = 0; i < count; i++)
      items[pick + i] = 3;
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(COPY)

    def dispatch(size, **uniforms):
        buffers = [gl.buffer([9, 9], binding, size=size) for binding in (0, 1)]
        gl.dispatch(**uniforms)
        return [word for buffer in buffers for word in gl.read(buffer, 2)]

    assert dispatch(8, pick=0, count=2) == [1, 2, 3, 3]
    assert dispatch(7, pick=0, count=1) == [1, 9, 3, 9]
    assert dispatch(4, pick=5, count=0) == [1, 9, 9, 9]
    gl.expect.record("error", n=0)

    assert dispatch(7, pick=0, count=2) == [1, 9, 3, 9]
    for at in "second = 2", "items[pick + i]":
        gl.expect.error("buffer-bounds", at=at, offset=4, limit=7)

    assert dispatch(8, pick=1 << 30, count=1) == [1, 9, 9, 9]
    gl.expect.error("buffer-bounds", at="items[pick + i]", limit=8)
