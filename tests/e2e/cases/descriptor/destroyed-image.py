# SPDX-License-Identifier: MIT
"""Destroying the view, the image or the sampler after recording makes a descriptor invalid."""

from harness import Array, Case, Shader

SAMPLE = Shader(
    "sample.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { float reds[]; };
layout(binding = 1) uniform sampler2D images[4];
void main() {
   reds[i] = textureLod(images[i], vec2(0.5), 0).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    reds = gpu.buffer("reds", [9] * 4)
    images = [gpu.image(f"red {n}", [1.0]) for n in range(4)]
    samplers = [gpu.sampler(f"sampler {n}") for n in range(4)]
    pairs = [image.combined(sampler) for image, sampler in zip(images, samplers, strict=True)]
    gpu.use(SAMPLE, bindings=[reds, Array(pairs, partial=True, after_bind=True)])
    for index in range(4):
        gpu.dispatch(push=[index])
    commands = gpu.finish()
    images[0].destroy()
    images[1].image.destroy()
    samplers[2].destroy()
    gpu.submit(commands)

    for index, name in enumerate(["red 0", "red 1*", "sampler 2"]):
        gpu.expect.error(
            "descriptor-invalid", at="textureLod", index=index, resource={"name": name}
        )
    reds.expect([0, 0, 0, 1.0])
