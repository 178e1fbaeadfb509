# SPDX-License-Identifier: MIT
"""Images, samplers and storage images are each held to their own array, and nothing crashes."""

from harness import Array, Case, Format, Shader

BINDLESS = Shader(
    "bindless.comp",
    """
layout(push_constant) uniform Push { uint image, filtering, canvas, answer; };
layout(binding = 0) buffer Out { float reds[]; };
layout(binding = 1) uniform texture2D images[];
layout(binding = 2) uniform sampler filters[];
layout(binding = 3, r32ui) uniform uimage2D canvases[];
void main() {
   reds[answer] = textureLod(sampler2D(images[image], filters[filtering]), vec2(0.5), 0).r;
   imageAtomicAdd(canvases[canvas], ivec2(0), 1u);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    reds = gpu.buffer("reds", [9] * 4)
    red, sampler = gpu.image("red", [1.0]).sampled(), gpu.sampler()
    canvas = gpu.image("canvas", format=Format.R32_UINT)
    gpu.use(
        BINDLESS, bindings=[reds, Array([red] * 3), Array([sampler] * 2), Array([canvas.storage()])]
    )
    for answer, indices in enumerate([(2, 1, 0), (3, 1, 0), (2, 2, 0), (70_000, 1, 1)]):
        gpu.dispatch(push=[*indices, answer])
    gpu.submit()

    sample = {"at": "textureLod", "access": "sample"}
    gpu.expect.error("descriptor-index", binding=1, index=3, limit=3, command_index=1, **sample)
    gpu.expect.error("descriptor-index", binding=2, index=2, limit=2, command_index=2, **sample)
    gpu.expect.error("descriptor-index", binding=1, index=70_000, command_index=3, **sample)
    gpu.expect.error("descriptor-index", at="imageAtomicAdd", access="atomic", index=1, limit=1)
    reds.expect([1.0, 0, 0, 0])
    gpu.pixels(canvas).expect([3, 0, 0, 0])
