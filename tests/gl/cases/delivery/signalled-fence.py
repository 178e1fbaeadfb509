# SPDX-License-Identifier: MIT
"""The context that drew gets its callback from a fence that another context saw signal first."""

from harness.opengl import COVER, glsl

SLOW = glsl(
    "slow.frag",
    """
layout(std430, binding = 0) buffer Out { float items[]; };
uniform int rounds;
void main() {
   float x = gl_FragCoord.x;
   for (int i = 0; i < rounds; i++)
      x = sin(x);
   items[1] = x;
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.new_context(shared=True)
    gl.use(COVER, SLOW)
    gl.buffer([0])
    gl.draw(rounds=50000)
    (sync,) = gl.FenceSync("GL_SYNC_GPU_COMMANDS_COMPLETE", 0)

    for context in gl.contexts:
        gl.call("eglMakeCurrent", gl.display, 0, 0, context)
        gl.ClientWaitSync(sync, 0, 2**60)
        gl.expect.error("buffer-bounds")
    assert len(gl.messages()) == 1
