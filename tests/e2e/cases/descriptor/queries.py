# SPDX-License-Identifier: MIT
"""Asking a resource for its size uses its descriptor too."""

from harness import Array, Case, Shader

SIZES = Shader(
    "sizes.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { ivec2 sizes[]; };
layout(binding = 1) buffer In { uint words[]; } buffers[];
layout(binding = 2) uniform sampler2D images[];
void main() {
   sizes[i].x = buffers[i].words.length();
   sizes[i].y = textureSize(images[i], 0).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    sizes, data = gpu.buffer("sizes", [9] * 6), gpu.buffer("data", [0] * 5)
    image = gpu.image("image", side=7).combined(gpu.sampler())
    gpu.use(SIZES, bindings=[sizes, *(Array([item, None], partial=True) for item in (data, image))])
    for index in range(3):
        gpu.dispatch(push=[index])
    gpu.submit()

    for at in ".length()", "textureSize":
        gpu.expect.error("descriptor-invalid", at=at, index=1)
        gpu.expect.error("descriptor-index", at=at, index=2, limit=2)
    sizes.expect([5, 7, 0, 0, 0, 0])
