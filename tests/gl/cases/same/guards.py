# SPDX-License-Identifier: MIT
"""What a condition keeps from being evaluated is no fault, although the compiler would
speculate it.
"""

from harness import at_least
from harness.opengl import glsl

GUARDED = glsl(
    "guarded.comp",
    """
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Out { uint result[4]; };
layout(std430, binding = 1) readonly buffer In { uint items[]; };
uniform uint table[2] = uint[](1, 2);
uniform int two;
const bool CONSTANT = true && bool[](false, true)[1];
void main() {
   uint i = gl_LocalInvocationID.x, x = CONSTANT ? 0 : 7;
   if (i < two) x = table[i];
   if (i < two && items[i] == 6) x += 10;
   if (i >= two || table[i] == 9) x += 100;
   if (i < two) { if (items[i] == 5) x += 1000; }
   result[i] = x + (i < two ? ivec2(0)[i] : 0);
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(GUARDED)
    out = gl.buffer([0] * 4)
    gl.buffer([5, 6], 1)
    gl.dispatch(two=2)
    assert gl.read(out, 4) == [1001, 12, 100, 100]
    gl.exit()
    gl.expect.summary(sites=at_least(5))
