# SPDX-License-Identifier: MIT
"""A command is called what the application called, in findings and in the profile."""

from harness.opengl import COVER, glsl

PEEK = glsl(
    "peek.frag",
    """
layout(binding = 0) buffer Data { float items[]; };
out vec4 color;
void main() { color = vec4(items[1]); }
""",
)
NOTHING = glsl("nothing.comp", "layout(local_size_x = 1) in; void main() {}")

ELEMENTS = ("GL_TRIANGLES", 3, "GL_UNSIGNED_INT", 0)
DRAWS = {
    "DrawArrays": ("GL_TRIANGLES", 0, 3),
    "DrawArraysInstanced": ("GL_TRIANGLES", 0, 3, 1),
    "DrawArraysIndirect": ("GL_TRIANGLES", 0),
    "DrawElements": ELEMENTS,
    "DrawElementsInstancedBaseVertex": (*ELEMENTS, 1, 0),
    "DrawRangeElements": ("GL_TRIANGLES", 0, 2, *ELEMENTS[1:]),
    "MultiDrawArrays": ("GL_TRIANGLES", [0], [3], 1),
    "MultiDrawElementsIndirect": ("GL_TRIANGLES", "GL_UNSIGNED_INT", 0, 1, 0),
}


def test(case):
    # glthread calls an equivalent entry point instead.
    gl = case.start_gl(api="compat", env={"mesa_glthread": "false"})
    gl.BindBuffer("GL_ELEMENT_ARRAY_BUFFER", gl.buffer([0, 1, 2]))
    gl.BindBuffer("GL_DRAW_INDIRECT_BUFFER", gl.buffer([3, 1, 0, 0, 0]))
    gl.BindBuffer("GL_DISPATCH_INDIRECT_BUFFER", gl.buffer([1, 1, 1]))
    gl.buffer([0])

    gl.use(COVER, PEEK)
    for name, arguments in DRAWS.items():
        gl.call(f"gl{name}", *arguments)
    gl.use(NOTHING)
    gl.DispatchCompute(1, 1, 1)
    gl.DispatchComputeIndirect(0)

    gl.UseProgram(0)
    gl.NewList(1, "GL_COMPILE")
    gl.Rectf(-1.0, -1.0, 1.0, 1.0)
    gl.EndList()
    # This is drawn within the next call.
    gl.Rectf(-1.0, -1.0, 1.0, 1.0)
    gl.CallList(1)
    gl.exit()

    for name in DRAWS:
        gl.expect.error("buffer-bounds", command=f"gl{name}")
    for name in *DRAWS, "DispatchCompute", "DispatchComputeIndirect", "End", "CallList":
        gl.expect.record("pass", command=f"gl{name}", draws=1)
