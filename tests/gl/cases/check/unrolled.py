# SPDX-License-Identifier: MIT
"""An off-by-one loop is found, although unrolling makes its index a constant and erases the
access.
"""

from harness.opengl import glsl

BODY = """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint result; };
void main() {
   uint weights[4], sum = 0;
   for (int i = 0; i < END; i++)
      weights[i] = result + i;
   for (int i = 0; i < END; i++)
      sum += weights[i];
   result = sum;
}
"""


def test(case):
    gl = case.start_gl()
    for end in "4", "5":
        gl.expect.shaders.clear()
        gl.use(glsl("loop.comp", BODY.replace("END", end)))
        out = gl.buffer([10])
        gl.dispatch()
        assert gl.read(out, 1) == [46]
        for at in "weights[i] =", "sum +=":
            gl.expect.error("array-bounds", n=int(end == "5"), at=at, index=4, limit=4)
