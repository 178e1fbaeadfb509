# SPDX-License-Identifier: MIT
"""Lanes that did not finish a loop still have an address for each descriptor that follows it."""

from harness import Array, Case, Shader
from harness.stock import COVER

# The odd invocations enter no loop.
SKIPPED = Shader(
    "skipped.comp",
    """
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { uint sums[]; };
layout(binding = 1) buffer In { uint value; } inputs[];
void main() {
   uint id = gl_LocalInvocationID.x;
   if (id % 2 == 0) {
      uint i = id;
      while (inputs[nonuniformEXT(i)].value < 13)
         i++;
      sums[id] = inputs[nonuniformEXT(i - id - 1)].value;
   }
}
""",
)

# The helpers beyond the target's edge are still in the loop when the last pixel leaves it.
ABANDONED = Shader(
    "abandoned.frag",
    """
layout(binding = 0) readonly buffer Trips { uint trips[]; };
layout(binding = 1) uniform Shade { uint value; } shades[];
layout(location = 0) out vec4 color;
void main() {
   uint id = uint(gl_FragCoord.y) * 4 + uint(gl_FragCoord.x), i = 0;
   while (i < trips[id] + shades[0].value)
      i++;
   color = unpackUnorm4x8(shades[nonuniformEXT(id & 1)].value + i);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    sums = gpu.buffer("sums", [0] * 4)
    gpu.use(SKIPPED, bindings=[sums, Array([gpu.buffer("", [10 + n]) for n in range(4)])])
    gpu.dispatch()

    trips = gpu.buffer("trips", [1, 2, 9, 9, 0, 3] + [9] * 10)
    shades = Array([gpu.buffer("", [value]).uniform() for value in (1, 100)])
    gpu.target(side=2)
    gpu.use(COVER, ABANDONED, bindings=[trips, shades])
    gpu.draw()
    gpu.submit()

    sums.expect([12, 0, 10, 0])
    gpu.pixels().expect([3, 103, 2, 104])
