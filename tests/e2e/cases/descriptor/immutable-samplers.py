# SPDX-License-Identifier: MIT
"""An immutable sampler needs no write, but the image beside it does."""

from harness import Array, Case, Shader, Type

FIXED = Shader(
    "fixed.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { vec2 reds[]; };
layout(binding = 1) uniform sampler filters[2];
layout(binding = 2) uniform texture2D image;
layout(binding = 3) uniform sampler2D pairs[2];
void main() {
   reds[i].x = textureLod(sampler2D(image, filters[i]), vec2(0), 0).r;
   reds[i].y = textureLod(pairs[i], vec2(0), 0).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    reds, red, sampler = gpu.buffer("reds", [9] * 4), gpu.image("red", [1.0]), gpu.sampler()
    filters = Array([], count=2, type=Type.SAMPLER, immutable=sampler)
    pairs = Array([red.combined(None), None], immutable=sampler, partial=True)
    gpu.use(FIXED, bindings=[reds, filters, red.sampled(), pairs])
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()

    gpu.expect.error("descriptor-invalid", at="pairs[i]", binding=3, index=1)
    reds.expect([1.0, 1.0, 1.0, 0])
