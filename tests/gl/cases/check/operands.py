# SPDX-License-Identifier: MIT
"""Each side of "&&" and "||" that is evaluated counts its fault once."""

from harness.opengl import glsl

SIDES = glsl(
    "sides.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { bool both, either; };
uniform uint a[2], b[2], c[2], d[2];
uniform int pick;
void main() {
   both = a[pick] == 0 && b[pick] == 0;
   either = c[pick] == 0 || d[pick] == 1;
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(SIDES)
    out = gl.buffer([0, 0])
    gl.dispatch(pick=2)
    assert gl.read(out, 2) == [1, 1]
    for name in "abc":
        gl.expect.error("array-bounds", at=f"{name}[pick]", variable=name, count=1)
