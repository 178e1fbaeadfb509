# SPDX-License-Identifier: MIT
"""The pixels whose shader loops cost far more, and a picture adds up to its shader's time."""

from statistics import median

from harness import Case, Shader
from harness.heat import plane
from harness.stock import COVER

TOP = Shader(
    "top.frag",
    """
layout(push_constant) uniform Push { uint turns; };
layout(location = 0) out vec4 color;
void main() {
   float x = gl_FragCoord.x;
   for (uint i = 0; i < (gl_FragCoord.y < 16 ? turns : 0); i++)
      x = sin(x) + exp(cos(x));
   color = vec4(x);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="heat")
    gpu.target(side=32)
    gpu.use(COVER, TOP)
    gpu.draw(push=[300])
    gpu.submit()
    gpu.exit()

    for record in gpu.expect.record("heat"):
        cost = plane(record, "cost")
        assert median(sum(cost[:8], [])) > 10 * median(sum(cost[24:], [])) > 0
        (time,) = gpu.expect.time(stage="fragment", unit=record["unit"])
        assert sum(map(sum, cost)) / record["scale"] > 0.8 * time["cycles"]
