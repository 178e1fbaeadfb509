# SPDX-License-Identifier: MIT
"""A checked shader leaves the stencil test and its three operations as they are, for each face."""

from harness.opengl import COVER, SIDE, glsl

PAINT = glsl(
    "paint.frag",
    """
layout(std430, binding = 0) readonly buffer In { uint colors[]; };
uniform int pick;
out vec4 color;
void main() { color = unpackUnorm4x8(colors[pick]); }
""",
)


def fill(gl, first_row, rows, stencil, depth):
    gl.Scissor(0, first_row, SIDE, rows)
    gl.ClearBufferfi("GL_DEPTH_STENCIL", 0, depth, stencil)


def test(case):
    for winding, face in ("GL_CCW", "GL_FRONT"), ("GL_CW", "GL_BACK"):
        gl = case.start_gl()
        storage = gl.get("CreateRenderbuffers", 1)[0]
        gl.NamedRenderbufferStorage(storage, "GL_DEPTH24_STENCIL8", SIDE, SIDE)
        gl.FramebufferRenderbuffer(
            "GL_FRAMEBUFFER", "GL_DEPTH_STENCIL_ATTACHMENT", "GL_RENDERBUFFER", storage
        )
        for what in "SCISSOR", "STENCIL", "DEPTH":
            gl.Enable(f"GL_{what}_TEST")
        fill(gl, 0, 1, 9, 1.0)
        fill(gl, 1, 1, 5, 0.0)
        fill(gl, 2, 1, 5, 1.0)
        gl.Scissor(0, 0, SIDE, 3)

        gl.FrontFace(winding)
        gl.StencilFuncSeparate(face, "GL_EQUAL", 5, 0xFF)
        gl.StencilOpSeparate(face, "GL_INCR", "GL_DECR", "GL_INVERT")
        gl.use(COVER, PAINT)
        gl.buffer([1, 2, 3, 4])
        gl.draw(pick=3)
        assert gl.pixels()[::SIDE][:3] == [0, 0, 4]

        gl.Disable("GL_DEPTH_TEST")
        gl.StencilOp("GL_KEEP", "GL_KEEP", "GL_KEEP")
        for pick, stencil in enumerate([10, 4, 0xFA]):
            gl.StencilFunc("GL_EQUAL", stencil, 0xFF)
            gl.draw(pick=pick)
        assert gl.pixels()[::SIDE][:3] == [1, 2, 3]
        gl.exit()
