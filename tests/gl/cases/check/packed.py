# SPDX-License-Identifier: MIT
"""An index that optimization makes a constant past an array of packed blocks reaches no buffer."""

from harness.opengl import glsl

PAST = glsl(
    "past.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint result; };
layout(packed, binding = 1) buffer Slot { uint value; } slots[2];
layout(packed, binding = 0) uniform Row { uint value; } rows[2];
uniform int count;
uint visit(int i) {
   if (i >= count)
      return 0;
   slots[i].value = 7;
   return rows[i].value;
}
void main() { result = visit(0) + visit(1) + visit(2); }
""",
)


def test(case):
    for words in None, "1":
        gl = case.start_gl(words)
        gl.use(PAST)
        out = gl.buffer([0])
        slots = [gl.buffer([0] * 4, 1 + i) for i in range(3)]
        for i in range(3):
            gl.buffer([10**i] * 4, i, "UNIFORM")
        case.expect_same("resources", gl.resources())
        gl.dispatch(count=2)
        assert gl.read(out, 1) == [11]
    gl.expect.record("error", n=0)

    gl.dispatch(count=3)
    assert gl.read(out, 1) == [11]
    assert [gl.read(slot, 1) for slot in slots] == [[7], [7], [0]]
    for at in "rows[i]", "slots[i]":
        gl.expect.error("descriptor-index", at=at, index=2, limit=2)
