# SPDX-License-Identifier: MIT
"""A discarded fragment still writes no depth and counts for no sample."""

from harness import Case, Shader
from harness.stock import COVER

CUTOUT = Shader(
    "cutout.frag",
    """
layout(binding = 0) readonly buffer Mask { uint mask[]; };
layout(location = 0) out vec4 color;
void main() {
   if (mask[uint(gl_FragCoord.x)] == 0)
      discard;
   color = vec4(1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    target = gpu.target()
    gpu.use(COVER, CUTOUT, bindings=[gpu.buffer("mask", [1, 0, 0, 1])], depth_test=True)
    with gpu.query() as samples:
        gpu.draw()
    gpu.submit()

    samples.expect([8])
    gpu.pixels(target.depth).expect([0.5, 1.0, 1.0, 0.5] * 4)
