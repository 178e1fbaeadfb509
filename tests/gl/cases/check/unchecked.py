# SPDX-License-Identifier: MIT
"""What is not checked is named once, and only if the program does it."""

from harness.opengl import glsl

PLAIN = glsl("plain.comp", "layout(local_size_x = 1) in;\nvoid main() {}\n")
COUNTS = glsl(
    "counts.comp",
    """
layout(local_size_x = 1) in;
layout(binding = 0) uniform atomic_uint counter;
void main() { atomicCounterIncrement(counter); }
""",
)


def unchecked(gl):
    gl.exit()
    (summary,) = gl.expect.records("summary")
    return summary.get("unchecked", [])


def test(case):
    gl = case.start_gl()
    gl.use(PLAIN)
    gl.dispatch()
    assert unchecked(gl) == []

    gl = case.start_gl()
    gl.use(COUNTS)
    gl.buffer([0], 0, "ATOMIC_COUNTER")
    gl.BindBuffer("GL_DISPATCH_INDIRECT_BUFFER", gl.buffer([1, 1, 1]))
    for _ in range(2):
        gl.DispatchComputeIndirect(0)
    assert unchecked(gl) == [
        "indirect arguments in OpenGL",
        "the range of an atomic counter buffer",
    ]
    gl.expect.stderr("not checked: indirect arguments in OpenGL")
