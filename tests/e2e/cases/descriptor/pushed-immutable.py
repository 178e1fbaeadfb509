# SPDX-License-Identifier: MIT
"""In a set that is pushed, an immutable sampler must be pushed like any descriptor."""

from harness import Array, Case, Shader

FIXED = Shader(
    "fixed.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { float reds[]; };
layout(binding = 1) uniform sampler filters[2];
layout(binding = 2) uniform texture2D image;
void main() {
   reds[i] = textureLod(sampler2D(image, filters[i]), vec2(0), 0).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("pushDescriptor")
    reds, red = gpu.buffer("reds", [9] * 2), gpu.image("red", [1.0])
    sampler = gpu.sampler()
    filters = Array([sampler, None], immutable=sampler)
    gpu.use(FIXED, sets=[gpu.set(reds, filters, red.sampled(), via="push")])
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()

    gpu.expect.error("descriptor-invalid", at="filters[i]", binding=1, index=1)
    reds.expect([1.0, 0])
