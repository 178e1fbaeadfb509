# SPDX-License-Identifier: MIT
"""Loops that cannot end are left, nested ones too, and the code after them runs."""

from harness import Case, Shader
from harness.stock import COVER, WHITE

ENDLESS = Shader(
    "endless.frag",
    """
layout(location = 0) out vec4 color;
layout(binding = 0) readonly buffer List { uint next[]; };
void main() {
   color = vec4(0);
   if (gl_FragCoord.xy == vec2(1.5, 2.5)) {
      uint node = 1;
      for (uint k = 3; k >= 0; k--) {
         while (node != 0) node = next[node];
      }
      color = vec4(node);
   } else {
      color = vec4(1);
   }
}
""",
)


def test(case: Case) -> None:
    # A budget that is refused leaves the default.
    gpu = case.start(words="1,hang", env={"MESA_GPU_AV_LOOP_BUDGET": "0"})
    gpu.use(COVER, ENDLESS, bindings=[gpu.buffer("list", [0, 1])])
    gpu.draw()
    gpu.submit()

    gpu.expect.stderr("ignoring MESA_GPU_AV_LOOP_BUDGET=0")
    for at in "k >= 0", "node != 0":
        gpu.expect.error("hang", at=at, stage="fragment", limit=1000000, invocation=[1, 2])
    gpu.pixels().expect([WHITE] * 16)
