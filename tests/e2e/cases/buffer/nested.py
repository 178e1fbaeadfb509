# SPDX-License-Identifier: MIT
"""The offset adds up over a header, an array of structures and a two-dimensional member."""

from harness import Case, Shader

NESTED = Shader(
    "nested.comp",
    """
struct Tile { uint tag; uint cells[2][3]; };
layout(push_constant) uniform Push { uint tile, row, column; };
layout(binding = 0) buffer Map { uvec2 header; Tile tiles[]; };
void main() {
   tiles[tile].cells[row][column] = 5;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    last = 8 + 2 * 28 + 4 + 12 + 4
    data = gpu.buffer("map", [0] * 32, size=last + 4)
    gpu.use(NESTED, bindings=[data])
    gpu.dispatch(push=[2, 1, 1])
    gpu.dispatch(push=[2, 1, 2])
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="] = 5", offset=last + 4, size=4, index=2, command_index=1)
    data.expect([0] * (last // 4) + [5, 0, 0])
