# SPDX-License-Identifier: MIT
"""The line in a loop has its hits, and most of the time."""

from harness.opengl import glsl

LOOP = glsl(
    "loop.comp",
    """
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Out { float values[]; };
uniform int rounds;
void main() {
   float x = values[gl_LocalInvocationID.x];
   for (int i = 0; i < rounds; i++)
      x = pow(abs(sin(x)) + 1, cos(x)) + tan(x / 9);
   values[gl_LocalInvocationID.x] = x;
}
""",
)


def test(case):
    gl = case.start_gl("lines")
    gl.use(LOOP)
    gl.buffer([0] * 8)
    gl.dispatch(rounds=5000)
    gl.exit()
    (hot,) = gl.expect.record("line", at="x = pow", hits=8 * 5000, api="opengl")
    assert hot == max(gl.expect.records("line"), key=lambda line: line["cycles"])
