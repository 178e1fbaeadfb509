# SPDX-License-Identifier: MIT
"""Fixed function, assembly, bitmaps and OpenGL ES are timed, also if the program just exits."""

from harness.opengl import SIDE, glsl, text

ASSEMBLY = "!!ARBfp1.0\nMOV result.color, fragment.color.bgra;\nEND"


def test(case):
    gl = case.start_gl(api="compat")
    gl.Color4f(1.0, 0.0, 0.0, 1.0)
    gl.Rectf(-1.0, -1.0, 0.0, 1.0)
    gl.BindProgramARB("GL_FRAGMENT_PROGRAM_ARB", 1)
    kind = ("GL_FRAGMENT_PROGRAM_ARB", "GL_PROGRAM_FORMAT_ASCII_ARB")
    gl.ProgramStringARB(*kind, len(ASSEMBLY), text(ASSEMBLY))
    gl.Enable("GL_FRAGMENT_PROGRAM_ARB")
    gl.Rectf(0.0, -1.0, 1.0, 0.0)
    gl.RasterPos2f(0.0, 0.0)
    gl.Bitmap(1, 1, 0.0, 0.0, 0.0, 0.0, [0x80])
    pixels = gl.pixels()
    assert [pixels[0], pixels[8], *pixels[8 * SIDE + 8 :][:2]] == [
        0xFF0000FF,
        0xFFFF0000,
        0xFFFF0000,
        0,
    ]
    gl.exit(tear_down=False)
    gl.expect.time(name="fixed function", stage="fragment", invocations=128)
    gl.expect.time(name="assembly", stage="fragment", invocations=65)

    gl = case.start_gl(api="es")
    gl.use(glsl("es.comp", "layout(local_size_x = 5) in; void main() {}", "310 es"))
    gl.dispatch()
    gl.exit()
    gl.expect.time(stage="compute", invocations=5, draws=1)
