# SPDX-License-Identifier: MIT
"""A bitmap is checked against the bindings that it had, although Mesa would draw it later."""

from harness.opengl import glsl

TINT = glsl(
    "tint.frag",
    """
layout(std140, binding = 0) uniform Tint { uint tint; };
out vec4 color;
void main() { color = unpackUnorm4x8(tint); }
""",
)


def bitmap(gl):
    gl.Bitmap(1, 1, 0.0, 0.0, 1.0, 0.0, [0x80])


def test(case):
    gl = case.start_gl(api="compat")
    gl.use(TINT)
    tint = gl.buffer([7] * 4, 0, "UNIFORM")
    gl.WindowPos2i(0, 0)
    bitmap(gl)
    gl.BindBufferBase("GL_UNIFORM_BUFFER", 0, 0)
    assert gl.pixels()[0] == 7
    gl.expect.record("error", n=0)

    bitmap(gl)
    gl.BindBufferBase("GL_UNIFORM_BUFFER", 0, tint)
    gl.Finish()
    gl.expect.error("buffer-bounds", at="color = unpack", command="glBitmap", limit=0)

    gl.BindBufferBase("GL_UNIFORM_BUFFER", 0, 0)
    gl.DrawPixels(1, 1, "GL_RGBA", "GL_UNSIGNED_BYTE", [0])
    gl.CopyPixels(4, 4, 1, 1, "GL_COLOR")
    gl.Finish()
    for command in "glDrawPixels", "glCopyPixels":
        gl.expect.error("buffer-bounds", at="color = unpack", command=command)
