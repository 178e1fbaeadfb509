# SPDX-License-Identifier: MIT
"""Fragments count even if they are discarded, helpers do not, and the table has each stage."""

from harness import Case, Shader, at_least
from harness.stock import COVER, WHITE

HOLES = Shader(
    "holes.frag",
    """
layout(location = 0) out vec4 color;
void main() {
   color = vec4(dFdx(gl_FragCoord.x));
   if (gl_FragCoord.x < 2)
      discard;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="time")
    gpu.target(side=5)
    gpu.use(COVER, HOLES)
    gpu.draw()
    gpu.draw(6, instances=2)
    gpu.submit()
    gpu.pixels().expect([0, 0, WHITE, WHITE, WHITE] * 5)
    gpu.exit()

    gpu.expect.time(stage="vertex", invocations=15, draws=2, cycles=at_least(1))
    gpu.expect.time(stage="fragment", invocations=5 * 25, draws=2, cycles=at_least(1))
    gpu.expect.stderr(r"share +total +invocations", n=at_least(1))
    gpu.expect.stderr(r"\d%.* 15 .*vertex", n=at_least(1))
    gpu.expect.stderr(r"\d%.* 125 .*fragment", n=at_least(1))
