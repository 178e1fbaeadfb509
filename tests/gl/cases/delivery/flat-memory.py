# SPDX-License-Identifier: MIT
"""Debug groups do not pile up in a context that never flushes and has nothing to check."""

from harness.opengl import text

MEBIBYTE = 1 << 20


def test(case):
    gl = case.start_gl("checks", api="compat")
    gl.Enable("GL_RASTERIZER_DISCARD")
    gl.DebugMessageCallback(0, 0)
    calls = [
        ["glPushDebugGroup", "GL_DEBUG_SOURCE_APPLICATION", 0, -1, text("x" * 4000)],
        ["glRecti", 0, 0, 1, 1],
        ["glPopDebugGroup"],
    ]
    gl.call("seconds", 2000, calls)
    before = gl.process.resident_bytes()
    gl.call("seconds", 20000, calls)
    assert gl.process.resident_bytes() - before < 40 * MEBIBYTE
    gl.exit()
    gl.expect.summary(shaders=0)
