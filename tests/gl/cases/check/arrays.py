# SPDX-License-Identifier: MIT
"""Each kind of array is silent at its last element, and past it gives zero and keeps its
contents.
"""

from harness.opengl import glsl

ARRAYS = glsl(
    "arrays.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint result[7]; };
layout(binding = 0) uniform atomic_uint counters[3];
uniform uint table[3] = uint[](1, 2, 3);
uniform int pick, zero;
const uint fixed_table[3] = uint[](4, 5, 6);
shared uint tile[3], after[3];
uint look(uint copy[3], int i) {
   return copy[i];
}
void main() {
   uvec3 vector = uvec3(7, 8, 9) + zero;
   uint local[3] = uint[](10 + zero, 11, 12);
   after[0] = 1;
   tile[0] = 13;
   tile[pick] = 14;
   barrier();
   result[0] = table[pick];
   result[1] = fixed_table[pick];
   result[2] = vector[pick];
   result[3] = look(local, pick);
   result[4] = tile[zero] + after[zero];
   vector[pick] = 0;
   result[5] = vector.x + vector.y + vector.z;
   result[6] = atomicCounterIncrement(counters[pick]);
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(ARRAYS)
    out, counters = gl.buffer([0] * 7), gl.buffer([20, 21, 22, 23], 0, "ATOMIC_COUNTER")
    gl.dispatch(pick=2)
    assert gl.read(out, 7) == [3, 6, 9, 12, 14, 15, 22]
    gl.expect.record("error", n=0)

    for command, pick in (1, 3), (2, -1):
        gl.dispatch(pick=pick)
        assert gl.read(out, 7) == [0, 0, 0, 0, 14, 24, 0]
        assert gl.read(counters, 4) == [20, 21, 23, 23]
        for at, variable, access in (
            ("= table[pick]", "table", "load"),
            ("= fixed_table[pick]", "fixed_table", "load"),
            ("= vector[pick]", "vector", "load"),
            ("return copy[i]", "*", "load"),
            ("tile[pick] = 14", "tile", "store"),
            ("vector[pick] = 0", "vector", "store"),
            ("counters[pick]", "counters", "atomic"),
        ):
            fields = {"index": pick, "limit": 3, "command_index": command}
            gl.expect.error("array-bounds", at=at, variable=variable, access=access, **fields)
