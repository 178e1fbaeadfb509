# SPDX-License-Identifier: MIT
"""An array of packed blocks keeps its indices, though the linker drops its unused elements."""

from harness.opengl import glsl, text

PACKED = glsl(
    "packed.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint result[2]; };
layout(packed) buffer Slot { uint value; } slots[3];
layout(packed) uniform Row { uint value; } rows[2][3];
uniform int pick;
void main() {
   result[0] = slots[2].value;
   result[1] = rows[pick][2].value;
}
""",
)


def test(case):
    gl = case.start_gl()
    program = gl.use(PACKED)
    out = gl.buffer([9] * 2)
    gl.buffer([5] * 4, 1)
    gl.buffer([7] * 4, 1, "UNIFORM")
    slot = gl.GetProgramResourceIndex(program, "GL_SHADER_STORAGE_BLOCK", text("Slot[2]"))[0]
    gl.ShaderStorageBlockBinding(program, slot, 1)
    gl.UniformBlockBinding(program, gl.GetUniformBlockIndex(program, text("Row[1][2]"))[0], 1)

    gl.dispatch(pick=1)
    assert gl.read(out, 2) == [5, 7]
    gl.expect.record("error", n=0)

    gl.dispatch(pick=2)
    assert gl.read(out, 2) == [5, 0]
    gl.expect.error("descriptor-index", at="rows[pick][2]", index=2, limit=2)
