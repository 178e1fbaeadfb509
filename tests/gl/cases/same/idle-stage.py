# SPDX-License-Identifier: MIT
"""A command on pixels binds the blocks of a vertex shader that it does not run.  The next program
gets the record's slot back.
"""

from harness.opengl import COVER, WHITE, glsl

BODY = """
layout(std140, binding = 0) uniform Row { vec4 value; } rows[COUNT];
void main() {
   gl_Position = vec4(0);
   for (int i = 0; i < COUNT; i++)
      gl_Position += rows[i].value;
}
"""


def test(case):
    gl = case.start_gl("time", api="compat")
    (most,) = gl.get("GetIntegerv", "GL_MAX_VERTEX_UNIFORM_BLOCKS")
    for binding in range(most):
        gl.buffer([1] * 64, binding, "UNIFORM")
    full = gl.use(glsl("rows.vert", BODY.replace("COUNT", str(most))), WHITE)
    plain = gl.use(COVER, WHITE, label="plain")
    gl.WindowPos2i(0, 0)
    gl.draw()

    for command in (
        lambda: gl.DrawPixels(1, 1, "GL_RGBA", "GL_UNSIGNED_BYTE", [0]),
        lambda: gl.Bitmap(1, 1, 0.0, 0.0, 0.0, 0.0, [0x80]),
    ):
        gl.UseProgram(full)
        command()
        gl.UseProgram(plain)
        gl.draw()
    gl.exit()
    gl.expect.time(name="plain", stage="vertex", draws=3, invocations=9)
