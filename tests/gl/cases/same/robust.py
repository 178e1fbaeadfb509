# SPDX-License-Identifier: MIT
"""A robust context may go past a range, of which strict warns.  It may not go past an array."""

from harness.opengl import glsl

PAST = glsl(
    "past.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
uniform uint table[2];
uniform int pick;
void main() {
   items[pick] = 1;
   items[0] = table[pick];
}
""",
)


def test(case):
    for words, robust in ("1", True), ("1,-strict", True), ("1", False):
        gl = case.start_gl(words, robust=robust)
        gl.use(PAST)
        gl.buffer([0, 0])
        gl.dispatch(pick=2)
        gl.Finish()
        gl.expect.error("array-bounds", at="table[pick]")
        gl.expect.error("buffer-bounds", n=int(not robust), at="items[pick]")
        gl.expect.warning(n=int(robust and words == "1"), check="buffer-bounds", at="items[pick]")
