# SPDX-License-Identifier: MIT
"""A checked texture access in a quad keeps its derivatives."""

from harness import Array, Case, Shader
from harness.stock import COVER

SLOPES = Shader(
    "slopes.frag",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) uniform sampler2D images[2];
layout(binding = 1) readonly buffer Heights { float heights[]; };
layout(location = 0) out vec4 color;
void main() {
   vec2 place = gl_FragCoord.xy * gl_FragCoord.yx / 16;
   float height = heights[uint(gl_FragCoord.x)] * texture(images[i], place).r;
   float level = textureQueryLod(images[i], place * 9).y;
   color = vec4(dFdxFine(height), fwidthFine(place.x), level / 8, 1);
}
""",
)


def test(case: Case) -> None:
    for words in None, "1":
        gpu = case.start(words=words)
        image = gpu.image("image", [0.8], side=8).combined(gpu.sampler())
        gpu.use(
            COVER,
            SLOPES,
            bindings=[Array([image] * 2), gpu.buffer("heights", [0.0, 0.3, 0.4, 0.9])],
        )
        gpu.draw(push=[1])
        gpu.submit()

        pixels = gpu.pixels().words()
        assert len(set(pixels)) > 4
        case.expect_same("the pixels", pixels)
