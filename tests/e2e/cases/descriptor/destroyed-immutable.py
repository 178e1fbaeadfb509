# SPDX-License-Identifier: MIT
"""An immutable sampler must outlive its uses, whether it goes before the set is made or after."""

from harness import Array, Case, Shader, Type

FIXED = Shader(
    "fixed.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { float reds[]; };
layout(binding = 1) uniform sampler nearest;
layout(binding = 2) uniform texture2D image;
void main() {
   reds[i] = textureLod(sampler2D(image, nearest), vec2(0), 0).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    reds, red, sampler = gpu.buffer("reds", [9] * 3), gpu.image("red", [1.0]), gpu.sampler("fixed")
    table = gpu.set(reds, Array([], count=1, type=Type.SAMPLER, immutable=sampler), red.sampled())
    gpu.use(FIXED, sets=[table])
    gpu.dispatch(push=[0])
    gpu.submit()

    sampler.destroy()
    gpu.dispatch(push=[1])
    gpu.submit()

    table.reallocate()
    table.write(0, reds)
    table.write(2, red.sampled())
    gpu.dispatch(push=[2])
    gpu.submit()

    gpu.expect.error("descriptor-invalid", n=2, binding=1, resource={"name": "fixed"})
    reds.expect([1.0, 0, 0])
