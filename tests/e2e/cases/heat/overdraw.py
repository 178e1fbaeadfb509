# SPDX-License-Identifier: MIT
"""A pass's picture counts each pixel's fragments: discarded ones too, but no helper."""

from harness import Case, Shader
from harness.heat import filled, plane
from harness.stock import COVER, PAINT, WHITE

QUARTER = Shader(
    "quarter.vert",
    """
void main() {
   int corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexIndex];
   gl_Position = vec4(corner % 2 - 1, corner / 2 - 1, 0.5, 1);
}
""",
)
HOLES = Shader(
    "holes.frag",
    """
layout(location = 0) out vec4 color;
void main() {
   if (int(gl_FragCoord.x) % 3 == 0)
      discard;
   if (int(gl_FragCoord.y) % 3 == 0)
      demote;
   color = vec4(dFdx(gl_FragCoord.x));
}
""",
)


def test(case: Case) -> None:
    for words, render_pass in ("heat", False), ("1,heat,lines", True):
        gpu = case.start(words=words)
        gpu.target(side=10, render_pass=render_pass)
        with gpu.label("scene"), gpu.one_pass():
            gpu.use(COVER, PAINT)
            gpu.draw()
            with gpu.label("details"):
                gpu.use(QUARTER, PAINT)
                gpu.draw(6, instances=2)
                gpu.use(QUARTER, HOLES)
                gpu.draw(6)
        gpu.use(COVER, PAINT)
        gpu.draw()
        gpu.submit()
        gpu.pixels().expect([WHITE] * 100)

        area = {"frame": 0, "x": 0, "y": 0, "width": 10, "height": 10, "tile": 1, "pass": "color"}
        for record in gpu.expect.record("heat", index=0, labels=["scene"], **area):
            assert plane(record, "overdraw") == filled(10, 1, top_left=3)
        for record in gpu.expect.record("heat", index=1, labels=[], **area):
            assert plane(record, "overdraw") == filled(10, 1)
