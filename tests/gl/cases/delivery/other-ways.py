# SPDX-License-Identifier: MIT
"""An error arrives after a wait in another context, and at an exit without teardown."""

from harness.opengl import COVER, glsl

PAST = glsl(
    "past.frag",
    """
layout(std430, binding = 0) buffer Out { uint items[]; };
void main() { items[1] = items[0] = 1; }
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(COVER, PAST)
    out = gl.buffer([0])
    gl.draw()
    (sync,) = gl.FenceSync("GL_SYNC_GPU_COMMANDS_COMPLETE", 0)
    gl.new_context(shared=True)
    gl.ClientWaitSync(sync, 0, 2**60)
    assert gl.read(out, 1) == [1]
    gl.expect.error("buffer-bounds", count=256)

    gl = case.start_gl()
    gl.use(COVER, PAST)
    gl.buffer([0])
    gl.draw()
    if gl.driver != "llvmpipe":
        gl.Flush()
    gl.exit(tear_down=False)
    gl.expect.error("buffer-bounds", count=256)
    gl.expect.time(stage="fragment", invocations=256)
