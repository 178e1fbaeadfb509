# SPDX-License-Identifier: MIT
"""What a built-in function or "/=" does is its own site, on its own line."""

from harness.opengl import glsl

SOURCE = glsl(
    "calls.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { float x, root, logs; int zero, part; };
void main() {
   float q = -x;
   root = sqrt(q); // root
   logs = 1 +
      log(q) + // log
      1;
   logs += 7 / zero + (part /= zero); // both
}
""",
)


def test(case):
    gl = case.start_gl("undefined-op")
    gl.use(SOURCE)
    gl.buffer([1.0, 0, 0, 0, 0, 0])
    gl.dispatch()
    gl.Finish()
    gl.expect.warning(check="undefined-op", at="// root")
    gl.expect.warning(check="undefined-op", at="// log")
    gl.expect.error("undefined-op", at="// both", n=2)
