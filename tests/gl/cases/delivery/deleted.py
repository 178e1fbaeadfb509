# SPDX-License-Identifier: MIT
"""A command outlives its program, and a shader that fails to compile shows in the summary."""

from harness.opengl import glsl

STORE = glsl(
    "store.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
void main() { items[1] = 1; }
""",
)


def test(case):
    gl = case.start_gl()
    gl.buffer([0])
    for turn in range(2):
        program = gl.use(STORE, label=f"turn {turn}")
        gl.dispatch()
        gl.UseProgram(0)
        gl.DeleteProgram(program)
        gl.Finish()
        gl.expect.error("buffer-bounds", at="items[1]", name=f"turn {turn}")

    gl.create_program()
    shader = gl.create_shader(STORE)
    gl.ShaderSource(shader, 1, {"strings": ["no GLSL"]}, 0)
    gl.CompileShader(shader)
    gl.exit()

    gl.expect.record("summary", failed=1)
    gl.expect.stderr("summary: .*, 1 failed to compile")
