# SPDX-License-Identifier: MIT
""" "dump" and "stats" tell of a program that the disk cache holds, too."""

from harness.opengl import glsl

POKE = glsl(
    "poke.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint words[]; };
uniform int i;
void main() { words[i] = 1; }
""",
)


def test(case):
    for more in "", ",dump", ",stats", ",dump":
        gl = case.start_gl(words=f"checks{more}", env={"MESA_SHADER_CACHE_DISABLE": "0"})
        gl.use(POKE)
        gl.exit()
        gl.expect.stderr("after instrumentation", n=int("dump" in more))
        gl.expect.stderr("sites found", n=int("stats" in more))
