# SPDX-License-Identifier: MIT
"""An immutable sampler works where no memory holds it: embedded, or pushed without a value."""

from harness import Array, Case, Descriptor, Shader, Type

SAMPLE = Shader(
    "sample.comp",
    """
layout(binding = 0) buffer Out { float red; };
layout(binding = 1) uniform texture2D image;
layout(set = 1, binding = 0) uniform sampler filters[1];
void main() {
   red = textureLod(sampler2D(image, filters[0]), vec2(0.5), 0).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("descriptorBuffer", "pushDescriptor")
    image, sampler = gpu.image("image", [1.0]).sampled(), gpu.sampler()
    filters = Array([Descriptor(Type.SAMPLER)], immutable=sampler)
    for first, second in ("buffer", "embedded"), ("write", "push"), ("write", "write"):
        red = gpu.buffer("red", [0.0])
        gpu.use(
            SAMPLE, sets=[gpu.set(red.storage(), image, via=first), gpu.set(filters, via=second)]
        )
        gpu.dispatch()
        gpu.submit()
        red.expect([1.0])
    gpu.expect.stderr("not checked: samplers .* in descriptor buffers")
