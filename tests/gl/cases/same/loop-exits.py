# SPDX-License-Identifier: MIT
"""A loop whose exit has a guarded access is still unrolled, so no more of an array is active."""

from harness.opengl import glsl, text

EXITS = glsl(
    "exits.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint result; };
uniform uint both[8], either[8], nested[8], exact[2];
uniform int count;
void main() {
   uint sum = 0;
   for (int i = 0; i < 4 && i < count && both[i] != 0; i++)
      sum += 1;
   for (int i = 0;; i++) {
      if (i >= 4 || either[i] == 0)
         break;
      sum += 10;
   }
   for (int i = 0; i < 4; i++) {
      if (i < count) {
         if (nested[i] == 0)
            break;
      }
      sum += 100;
   }
   for (int i = 0; i < 2 && exact[i] != 0; i++)
      sum += 1000;
   result = sum;
}
""",
)


def test(case):
    for words in None, "1":
        gl = case.start_gl(words)
        where = (gl.use(EXITS), "GL_UNIFORM")
        out = gl.buffer([0])
        for name in "both", "either", "nested", "exact":
            values = [1, 1, int(name != "either"), 1]
            gl.Uniform1uiv(gl.GetUniformLocation(gl.program, text(name))[0], 4, values)
        gl.dispatch(count=3)
        assert gl.read(out, 1) == [2423]
        sizes = [
            gl.get("GetProgramResourceiv", *where, i, 1, ["GL_ARRAY_SIZE"], 1, 0) for i in range(5)
        ]
        case.expect_same("sizes", sizes)
