# SPDX-License-Identifier: MIT
"""An error has reached the log and the callback, with its labels, after each kind of wait."""

from harness.opengl import glsl, text

STORE = glsl(
    "store.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
void main() { items[1] = 1; }
""",
)


def fence(gl):
    (sync,) = gl.FenceSync("GL_SYNC_GPU_COMMANDS_COMPLETE", 0)
    gl.ClientWaitSync(sync, "GL_SYNC_FLUSH_COMMANDS_BIT", 2**60)


def egl_fence(gl):
    (sync,) = gl.call("eglCreateSync", gl.display, "EGL_SYNC_FENCE", 0)
    gl.call("eglClientWaitSync", gl.display, sync, 0, 2**60)


def query(gl):
    name = gl.new("Queries")
    gl.QueryCounter(name, "GL_TIMESTAMP")
    gl.get("GetQueryObjectuiv", name, "GL_QUERY_RESULT")


def test(case):
    gl = case.start_gl()
    gl.use(STORE)
    out = gl.buffer([0])
    gl.PushDebugGroup("GL_DEBUG_SOURCE_APPLICATION", 0, -1, text("frame"))

    for count, (name, wait) in enumerate(
        {
            "finish": lambda gl: gl.Finish(),
            "fence": fence,
            "EGL fence": egl_fence,
            "query": query,
            "map": lambda gl: gl.read(out, 1),
            "copy": lambda gl: gl.get("GetNamedBufferSubData", out, 0, 4),
            "pixels": lambda gl: gl.pixels(),
        }.items(),
        1,
    ):
        gl.PushDebugGroup("GL_DEBUG_SOURCE_APPLICATION", 0, len(name), text(name + " and more"))
        gl.dispatch()
        gl.PopDebugGroup()
        wait(gl)
        gl.expect.error("buffer-bounds", labels=["frame", name])
        assert len(gl.messages()) == count
    assert "store.comp:4" in gl.messages()[0]
