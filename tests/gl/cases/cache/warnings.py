# SPDX-License-Identifier: MIT
"""A program from the disk cache still tells what could not be checked in it."""

from harness.opengl import glsl

DEEP = glsl(
    "deep.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint cells[2][2][2][2][2][2][2][2][2]; };
uniform int i;
void main() { cells[i][i][i][i][i][i][i][i][i] = 1; }
""",
)


def test(case):
    for cached in 0, 1:
        gl = case.start_gl(env={"MESA_GLSL": "cache_info", "MESA_SHADER_CACHE_DISABLE": "0"})
        gl.use(DEEP)
        gl.exit()
        gl.expect.stderr("IR retrieved from cache", n=cached)
        gl.expect.warning(message="*1 of its accesses*cannot be instrumented")
