# SPDX-License-Identifier: MIT
"""A fragment that a loop has demoted is not among those that fail after it."""

from harness import Case, Shader
from harness.stock import COVER

LATE = Shader(
    "late.frag",
    """
layout(push_constant) uniform Push { uint turns, pick; };
layout(location = 0) out vec4 color;
void main() {
   uint id = uint(gl_FragCoord.y) * 3 + uint(gl_FragCoord.x);
   uint table[5] = uint[5](6, 1, 8, 5, 2);
   for (uint i = 0; i < (turns & 3); i++) {
      if (id == 3)
         demote;
   }
   uint at = pick - uint(gl_FragCoord.x);
   table[at] ^= id;
   color = vec4(table[at + 1]);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.target(side=3)
    gpu.use(COVER, LATE)
    for turns in range(4):
        gpu.draw(push=[turns, 100])
    gpu.submit()
    for turns in range(4):
        count = 8 if turns else 9
        gpu.expect.error("array-bounds", at="^= id", n=2, command_index=turns, count=count)
        gpu.expect.error("array-bounds", at="at + 1", command_index=turns, count=count)
