# SPDX-License-Identifier: MIT
"""A bug in an included file's function has its own file, line and text, however it is compiled."""

from dataclasses import replace

from harness import Case, Shader

HELPERS = """// The bug is in here.
uint neighbour(uint cell) {
   uint next = cell + 1;
   return cells[next];
}
"""
MAIN = Shader(
    "life.comp",
    """
layout(push_constant) uniform Push { uint cell; };
layout(binding = 0) buffer Grid { uint cells[]; };
#include "helpers.glsl"
void main() {
   cells[0] = neighbour(cell - 2);
   cells[1] = neighbour(cell);
   cells[cell + 2] = 1;
}
""",
    includes={"helpers.glsl": HELPERS},
)


def test(case: Case) -> None:
    for options in [
        {"debug": "-g"},
        {"debug": "-g", "target": "vulkan1.0"},
        {"debug": "-gVS"},
        {"debug": "-g", "optimize": True},
        {"debug": "-gVS", "optimize": True},
    ]:
        gpu = case.start()
        gpu.use(replace(MAIN, **options), bindings=[gpu.buffer("grid", [0] * 4)])
        gpu.dispatch(push=[3])
        gpu.submit()

        gpu.expect.error("buffer-bounds", at="return cells[next]", offset=16)
        gpu.expect.error("buffer-bounds", at="cells[cell + 2]", offset=20)
