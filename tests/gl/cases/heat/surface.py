# SPDX-License-Identifier: MIT
"""A window's rows are the other way up in the driver, and a large one has larger cells."""

from harness.heat import filled, plane
from harness.opengl import COVER, WHITE


def draw_top_left(case, side, drawn):
    gl = case.start_gl("heat")
    wanted = ["EGL_SURFACE_TYPE", "EGL_PBUFFER_BIT", "EGL_ALPHA_SIZE", 8, "EGL_NONE"]
    config = gl.call("eglChooseConfig", gl.display, wanted, {"out": 8}, 1, {"out": 4})[1]
    config = int.from_bytes(bytes.fromhex(config), "little")
    size = ["EGL_WIDTH", side, "EGL_HEIGHT", side, "EGL_NONE"]
    (surface,) = gl.call("eglCreatePbufferSurface", gl.display, config, size)
    gl.call("eglMakeCurrent", gl.display, surface, surface, gl.contexts[0])
    gl.BindFramebuffer("GL_FRAMEBUFFER", 0)
    gl.DrawBuffer("GL_BACK")

    gl.use(COVER, WHITE)
    gl.Viewport(0, side - drawn, drawn, drawn)
    gl.draw()
    gl.pixels()
    gl.exit(tear_down=False)
    return gl.expect


def test(case):
    (record,) = draw_top_left(case, 16, 8).record("heat", tile=1)
    assert plane(record, "overdraw") == filled(16, 0, top_left=1)

    draw_top_left(case, 2048, 3).record("heat", tile=1)
    (record,) = draw_top_left(case, 2049, 3).record("heat", tile=2)
    rows = plane(record, "overdraw")
    assert (len(rows), [row[:3] for row in rows[:3]]) == (1025, [[4, 2, 0], [2, 1, 0], [0, 0, 0]])
