# SPDX-License-Identifier: MIT
"""A store stays, although a discarded fragment would have overwritten it."""

from harness import Case, Shader
from harness.stock import COVER

TWICE = """
layout(push_constant) uniform Push { uint drop; };
layout(binding = 0) buffer Data { uint word; uvec2 pair; };
layout(location = 0) out vec4 color;
void main() {
   word = 1;
   pair.x = 1;
   if (drop != 0)
      LEAVE;
   word = 2;
   pair.y = 2;
   color = vec4(1);
}
"""


def test(case: Case) -> None:
    for words in None, "1":
        gpu = case.start(words=words)
        gpu.target(side=1)
        for leave in "discard", "demote":
            shader = Shader(f"{leave}.frag", TWICE.replace("LEAVE", leave), target="vulkan1.2")
            for drop, expected in (1, [1, 0, 1, 0]), (0, [2, 0, 1, 2]):
                data = gpu.buffer("data", [0] * 4)
                gpu.use(COVER, shader, bindings=[data])
                gpu.draw(push=[drop])
                gpu.submit()
                data.expect(expected)
