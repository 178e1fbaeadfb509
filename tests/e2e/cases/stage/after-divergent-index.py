# SPDX-License-Identifier: MIT
"""A value that all fragments share is right after the loop that serves a non-uniform index."""

from harness import Array, Case, Shader
from harness.stock import COVER

# The compiler shares the 6 with the loop, where it shifts the index.
AFTER = Shader(
    "after.frag",
    """
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Block { uint word; } blocks[];
layout(binding = 1) buffer Words { uint words[]; };
layout(push_constant) uniform Push { uint skip; };
void main() {
   uint pixel = uint(gl_FragCoord.y) * 3u + uint(gl_FragCoord.x);
   uint sum = blocks[nonuniformEXT(pixel & 3u)].word, index = 7u;
   if (skip == 0u) {
      sum = words[skip];
      index--;
   }
   color = unpackUnorm4x8(sum + words[index]);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    blocks = Array([gpu.buffer("block", [0] * 4).uniform()] * 4)
    gpu.use(COVER, AFTER, bindings=[blocks, gpu.buffer("words", [10, 0, 0, 0, 0, 0, 60, 70])])

    # The triangle is clipped in two, so a quad's first lane may be a helper.
    target = gpu.target(3)
    gpu.draw(push=[0])
    gpu.submit()
    gpu.pixels(target.color).expect([70] * 9)
