# SPDX-License-Identifier: MIT
"""Of many draws with a stride, only the bad one is dropped, and the others keep their numbers."""

from harness import Case, Shader
from harness.stock import PAINT

DRAWS = 70000
NUMBERED = Shader(
    "numbered.vert",
    """
layout(binding = 0) buffer Out { uint drawn, misplaced; };
void main() {
   atomicAdd(drawn, 1);
   atomicAdd(misplaced, uint(gl_DrawID != gl_VertexIndex));
   gl_Position = vec4(2, 2, 2, 1);
   gl_PointSize = 1;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(without=["drawIndirectFirstInstance"])
    tally = gpu.buffer("tally", [0, 0])
    draws = [word for n in range(DRAWS) for word in (1, 1, n, int(n == DRAWS - 2), 7, 7)]
    gpu.use(NUMBERED, PAINT, bindings=[tally], topology="points")
    # The buffer ends with the last draw, before its gap.
    gpu.draw_indirect(gpu.buffer("draws", draws[:-2]), draws=DRAWS, gap=8)
    gpu.submit()

    gpu.expect.error("indirect-args", message=f"in draw {DRAWS - 2}, firstInstance is 1*", count=1)
    tally.expect([DRAWS - 1, 0])
