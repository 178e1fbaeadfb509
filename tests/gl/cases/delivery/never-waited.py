# SPDX-License-Identifier: MIT
"""An error is written although the program neither flushes nor waits, and is not written twice."""

from harness.opengl import glsl

STORE = glsl(
    "store.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
void main() { items[1] = 1; }
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(STORE)
    gl.buffer([0])
    gl.dispatch()
    if gl.driver != "llvmpipe":
        gl.Flush()  # until then, nothing runs

    # The executor can finish inside the flush, which then delivers the message.
    delivered = gl.messages() if gl.driver == "radeonsi" else []
    gl.expect.await_record("error")
    assert gl.messages() == delivered
    gl.Finish()
    gl.expect.error("buffer-bounds", at="items[1]", count=1)
    assert len(gl.messages()) == 1
