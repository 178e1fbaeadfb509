# SPDX-License-Identifier: MIT
"""A constant index into an array of samplers keeps its Y'CbCr conversion, and is still checked."""

from harness import Array, Case, Shader

FRAMES = Shader(
    "frames.comp",
    """
layout(binding = 0) buffer Out { float alphas[]; };
layout(binding = 1) uniform sampler2D frames[3];
void main() {
   alphas[0] = 4.0 + textureLod(frames[0], vec2(0.5), 0).a;
   alphas[1] = 4.0 + textureLod(frames[2], vec2(0.5), 0).a;
   alphas[2] = 4.0 + textureLod(frames[1], vec2(0.5), 0).a;
}
""",
)

FAR = Shader(
    "far.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { float reds[]; };
layout(binding = 1) uniform sampler2D images[];
void main() {
   uint far = 4000000u;
   reds[0] = textureLod(images[i], vec2(0.5), 0).r;
   reds[1] = textureLod(images[far], vec2(0.5), 0).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    alphas, (frame, sampler) = gpu.buffer("alphas", [9] * 3), gpu.video_frame("frame")
    frames = Array([frame.combined(None), None, frame.combined(None)], immutable=sampler)
    gpu.use(FRAMES, bindings=[alphas, frames])
    gpu.dispatch()

    reds, red = gpu.buffer("reds", [9] * 2), gpu.image("red", [1.0])
    gpu.use(FAR, bindings=[reds, Array([red.combined(gpu.sampler())] * 2)])
    gpu.dispatch(push=[1])
    gpu.submit()

    gpu.expect.error("descriptor-invalid", at="frames[1]", index=1)
    gpu.expect.error("descriptor-index", at="images[far]", index=4_000_000, limit=2)
    alphas.expect([4.0, 4.0, 4.0])
    reds.expect([1.0, 0])
