# SPDX-License-Identifier: MIT
"""A stage with all the uniform blocks that it may have is checked, in turns with another."""

from harness.opengl import glsl

BODY = """
layout(local_size_x = 1) in;
layout(std140, binding = 0) uniform Row { uint values[2]; } rows[COUNT];
layout(std430, binding = 0) buffer Out { uint sum; };
uniform int pick;
void main() {
   for (int i = 0; i < COUNT; i++)
      sum += rows[i].values[pick];
}
"""


def test(case):
    gl = case.start_gl()
    (most,) = gl.get("GetIntegerv", "GL_MAX_COMPUTE_UNIFORM_BLOCKS")
    out = gl.buffer([0])
    for binding in range(most):
        gl.buffer([1, 0, 0, 0, 100], binding, "UNIFORM", size=4 if binding == 1 else 20)

    programs = {n: gl.use(glsl("rows.comp", BODY.replace("COUNT", str(n)))) for n in (most, 2)}
    for pick in 0, 1:
        for program in programs.values():
            gl.program = program
            gl.UseProgram(program)
            gl.dispatch(pick=pick)

    assert gl.read(out, 1) == [most + 2 + 100 * (most - 1) + 100]
    for command in 2, 3:
        gl.expect.error("buffer-bounds", at="sum +=", binding=1, offset=16, command_index=command)
