# SPDX-License-Identifier: MIT
"""A shader that comes as SPIR-V is checked too, with the lines of its debug information."""

from harness import Shader
from harness.opengl import text

STORE = Shader(
    "store.comp",
    """#version 450
layout(local_size_x = 1) in;
layout(constant_id = 4) const int PICK = 0;
layout(std430, binding = 2) buffer Out { uint items[]; };
void main() {
   items[PICK] = 5;
}
""",
    target="opengl",
)


def test(case):
    gl = case.start_gl()
    spirv = STORE.compile(case.settings.shader_cache).read_bytes()
    out = gl.buffer([0, 0, 0], 2, size=8)
    for pick in 1, 2:
        gl.create_program()
        shader = gl.create_shader(STORE)
        binary = ("GL_SHADER_BINARY_FORMAT_SPIR_V", {"bytes": spirv.hex()}, len(spirv))
        gl.ShaderBinary(1, [shader], *binary)
        gl.SpecializeShader(shader, text("main"), 1, [4], [pick])
        gl.LinkProgram(gl.program)
        gl.use_linked()
        gl.dispatch()
    assert gl.read(out, 3) == [0, 5, 0]
    gl.expect.error("buffer-bounds", at="items[PICK]", offset=8, binding=2, specialization={"4": 2})
