# SPDX-License-Identifier: MIT
"""Hidden fragments are neither checked nor timed, and the alpha test still comes before depth."""

from harness.opengl import COVER, SIDE, WHITE, glsl

BEHIND = glsl(
    "behind.frag",
    """
layout(std430, binding = 0) readonly buffer In { uint rows[]; };
out vec4 color;
void main() { color = unpackUnorm4x8(rows[uint(gl_FragCoord.y)]); }
""",
)


def test(case):
    gl = case.start_gl(api="compat")
    gl.Enable("GL_DEPTH_TEST")
    gl.Enable("GL_SCISSOR_TEST")
    gl.Scissor(0, 4, SIDE, SIDE)
    gl.use(COVER, WHITE)
    gl.draw()
    gl.Disable("GL_SCISSOR_TEST")

    gl.use(COVER, BEHIND, label="behind")
    gl.buffer([0x00000011] * 2 + [0xFF000022] * 2)
    gl.DepthMask(0)
    gl.draw()
    assert gl.pixels()[::SIDE][:5] == [0x11, 0x11, 0xFF000022, 0xFF000022, 0xFFFFFFFF]
    gl.exit()
    gl.expect.time(name="behind", stage="fragment", invocations=4 * SIDE)

    gl = case.start_gl(api="compat")
    gl.Enable("GL_DEPTH_TEST")
    gl.use(COVER, BEHIND)
    gl.buffer([0x00000011] * 8 + [0xFF000022] * 8)
    gl.Enable("GL_ALPHA_TEST")
    gl.AlphaFunc("GL_GREATER", 0.5)
    gl.draw()
    gl.use(COVER, WHITE)
    gl.draw()
    assert gl.pixels()[::SIDE] == [0xFFFFFFFF] * 8 + [0xFF000022] * 8
