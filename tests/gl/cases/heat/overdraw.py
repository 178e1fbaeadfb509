# SPDX-License-Identifier: MIT
"""Pictures have their top row first whatever the shader's origin, and a clear begins a new one."""

from harness.heat import filled, plane
from harness.opengl import COVER, SIDE, WHITE, glsl

UPSIDE_DOWN = glsl(
    "upside-down.frag",
    """
layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
out vec4 color;
void main() { color = gl_FragCoord; }
""",
)


def draw_passes(gl):
    gl.use(COVER, WHITE)
    gl.draw()
    gl.Viewport(0, SIDE // 2, SIDE // 2, SIDE // 2)
    gl.draw()
    gl.use(COVER, UPSIDE_DOWN)
    gl.draw()
    gl.UseProgram(0)
    gl.Rectf(-1.0, -1.0, 1.0, 1.0)
    gl.Clear("GL_COLOR_BUFFER_BIT")
    gl.Rectf(-1.0, -1.0, 1.0, 1.0)


def test(case):
    for depth in True, False:
        gl = case.start_gl("1,heat", api="compat")
        # Without a depth buffer llvmpipe runs no shader for the simplest draws.
        if not depth:
            gl.FramebufferRenderbuffer(
                "GL_FRAMEBUFFER", "GL_DEPTH_ATTACHMENT", "GL_RENDERBUFFER", 0
            )
        draw_passes(gl)
        gl.Finish()
        gl.exit(tear_down=depth)

        first, second = gl.expect.record("heat", n=2, api="opengl", width=SIDE, height=SIDE)
        assert plane(first, "overdraw") == filled(SIDE, 1, top_left=3)
        assert plane(second, "overdraw") == filled(SIDE, 0, top_left=1)
        rows = zip(plane(second, "cost"), filled(SIDE, 0, top_left=1), strict=True)
        assert not any(cost and not drawn for row in rows for cost, drawn in zip(*row, strict=True))
