# SPDX-License-Identifier: MIT
"""A context that outlives its X display is summed up then, and is not touched at exit."""

import shutil
import subprocess

from harness import Skip
from harness.opengl import SIDE, text

GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT = 0x8010, 4
GLX_RGBA_TYPE, GLX_PBUFFER_HEIGHT, GLX_PBUFFER_WIDTH = 0x8014, 0x8040, 0x8041


def draw_and_close(gl, name):
    (display,) = gl.call("XOpenDisplay", text(name))
    wanted = [GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, 0]
    configs, _ = gl.call("glXChooseFBConfig", display, 0, wanted, {"out": 4})
    config = int.from_bytes(bytes.fromhex(gl.call("peek", configs, 8)), "little")
    size = [GLX_PBUFFER_WIDTH, SIDE, GLX_PBUFFER_HEIGHT, SIDE, 0]
    (surface,) = gl.call("glXCreatePbuffer", display, config, size)
    (context,) = gl.call("glXCreateNewContext", display, config, GLX_RGBA_TYPE, 0, 1)

    gl.call("glXMakeContextCurrent", display, surface, surface, context)
    gl.Recti(-1, -1, 1, 1)
    gl.call("glXMakeContextCurrent", display, 0, 0, 0)
    gl.call("XCloseDisplay", display)


def test(case):
    if not shutil.which("Xvfb"):
        raise Skip("there is no Xvfb")
    gl = case.start_gl()
    gl.call("eglMakeCurrent", gl.display, 0, 0, 0)

    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "64x64x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={}) as server:
        try:
            draw_and_close(gl, f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()
    gl.expect.time(stage="fragment", invocations=SIDE * SIDE)
