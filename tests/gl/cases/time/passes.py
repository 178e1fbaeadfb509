# SPDX-License-Identifier: MIT
"""Time goes by debug group, framebuffer and program, and so do the timeline's slices."""

import json

from harness import ABSENT
from harness.opengl import COVER, WHITE, glsl, text

GREY = glsl("grey.frag", "out vec4 color; void main() { color = vec4(0.5); }")
NOTHING = glsl("nothing.comp", "layout(local_size_x = 1) in; void main() {}")


def run(gl):
    white, grey = gl.use(COVER, WHITE), gl.use(COVER, GREY, file_names=False)
    gl.PushDebugGroup("GL_DEBUG_SOURCE_APPLICATION", 0, -1, text("scene"))
    for program in white, grey, white:
        gl.UseProgram(program)
        gl.draw()
    gl.use(NOTHING, file_names=False)
    gl.ObjectLabel("GL_PROGRAM", gl.program, -1, text("late label"))
    gl.dispatch()
    gl.PopDebugGroup()

    (framebuffer,) = gl.get("GetIntegerv", "GL_DRAW_FRAMEBUFFER_BINDING")
    gl.ObjectLabel("GL_FRAMEBUFFER", framebuffer, -1, text("final"))
    gl.Clear("GL_COLOR_BUFFER_BIT")
    gl.UseProgram(white)
    gl.draw()
    gl.exit()


def test(case):
    gl = case.start_gl("time")
    run(gl)
    (grey,) = gl.expect.time(stage="fragment", name="scene", named_by="labels")
    gl.expect.time(stage="compute", name="late label", named_by=ABSENT)

    size = "16x16 r8g8b8a8_unorm"
    rows = [
        (["scene"], size, "cover.vert + white.frag", 2),
        (["scene"], size, f"cover.vert + {grey['shader']}", 1),
        (["scene"], ABSENT, "late label", 1),
        ([], "final", "cover.vert + white.frag", 1),
    ]
    for row in rows:
        gl.expect.record(
            "pass", **dict(zip(("labels", "pass", "pipeline", "draws"), row, strict=True))
        )
    gl.expect.record("pass", n=len(rows))

    gl = case.start_gl("time", env={"MESA_GPU_AV_TRACE": "trace"})
    run(gl)
    slices = [event["name"] for event in json.loads(gl.process.read("trace")) if event["ph"] == "B"]
    assert slices[-6:] == [
        "late label (glDispatchCompute)",
        "late label (compute)",
        "final",
        "cover.vert + white.frag (glDrawArrays)",
        "cover.vert (vertex)",
        "white.frag (fragment)",
    ]
