# SPDX-License-Identifier: MIT
"""A sampler with unnormalized coordinates allows only the plainest sampling."""

from harness import Case, Shader
from harness.stock import COVER, WHITE

TEXELWISE = Shader(
    "texelwise.frag",
    """
layout(binding = 0) uniform sampler2D flat_image;
layout(binding = 1) uniform sampler2DArray layers;
layout(location = 0) out vec4 color;
void main() {
   color.r = textureLod(flat_image, vec2(1), 0).r;
   color.g = textureLod(layers, vec3(1, 1, 0), 0).r;
   color.b = texture(flat_image, vec2(1)).r;
   color.a = textureLodOffset(flat_image, vec2(1), 0, ivec2(-1)).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    images = gpu.image("flat", [1.0]), gpu.image("layers", [1.0], arrayed=True)
    for unnormalized in False, True:
        sampler = gpu.sampler(unnormalized=unnormalized)
        gpu.use(COVER, TEXELWISE, bindings=[image.combined(sampler) for image in images])
        gpu.draw()
        gpu.submit()
        gpu.pixels().expect([WHITE] * 16)

    for at, rule in ("color.g", "08609"), ("color.b", "08610"), ("color.a", "08611"):
        gpu.expect.error("descriptor-mismatch", at=at, vuid=f"VUID-vkCmdDraw-None-{rule}")
