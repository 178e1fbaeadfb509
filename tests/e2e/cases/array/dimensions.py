# SPDX-License-Identifier: MIT
"""Each dimension has its own limit, even where the flattened place is inside the whole."""

from harness import Case, Shader

GRID = Shader(
    "grid.comp",
    """
layout(push_constant) uniform Push { uint y, x, answer; };
layout(binding = 0) buffer Out { uint answers[]; };
void main() {
   uint grid[2][3] = uint[][](uint[](1, 2, 3), uint[](4, 5, 6));
   answers[answer] = grid[y][x];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 3)
    gpu.use(GRID, bindings=[answers])
    for answer, (y, x) in enumerate([(1, 2), (0, 3), (2, 0)]):
        gpu.dispatch(push=[y, x, answer])
    gpu.submit()

    gpu.expect.error("array-bounds", at="grid[y][x]", index=3, limit=3, command_index=1)
    gpu.expect.error("array-bounds", at="grid[y][x]", index=2, limit=2, command_index=2)
    answers.expect([6, 0, 0])
