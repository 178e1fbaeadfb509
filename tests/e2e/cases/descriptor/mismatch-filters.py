# SPDX-License-Identifier: MIT
"""A filter needs a format that has it.  A fetch and a gather filter nothing."""

from harness import Array, Case, Format, Shader

FILTER = Shader(
    "filter.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uint seen[]; };
layout(binding = 1) uniform usampler2D joined[3];
layout(binding = 2) uniform utexture2D image;
layout(binding = 3) uniform sampler samplers[3];
layout(binding = 4) uniform sampler2D colors;
void main() {
   uint sum = textureLod(joined[i], vec2(0.5), 0).x;
   sum += textureLod(usampler2D(image, samplers[i]), vec2(0.5), 0).x;
   sum += texelFetch(joined[1], ivec2(0), 0).x + textureGather(joined[1], vec2(0.5)).x;
   seen[i] = sum + uint(textureLod(colors, vec2(0.5), 0).x);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    seen, image = gpu.buffer("seen", [9] * 3), gpu.image("ids", [1], Format.R32_UINT)
    samplers = [gpu.sampler(), gpu.sampler(minify=1), gpu.sampler(mipmap=1)]
    colors = gpu.image("colors", [1.0]).combined(gpu.sampler(magnify=1, minify=1, mipmap=1))
    joined = Array([image.combined(sampler) for sampler in samplers])
    gpu.use(FILTER, bindings=[seen, joined, image.sampled(), Array(samplers), colors])
    for i in range(3):
        gpu.dispatch(push=[i])
    gpu.submit()

    for i, rule in (1, "magFilter-04553"), (2, "mipmapMode-04770"):
        for at in "joined[i]", "samplers[i]":
            vuid = f"VUID-vkCmdDispatch-{rule}"
            gpu.expect.error("descriptor-mismatch", at=at, command_index=i, vuid=vuid)
    seen.expect([5])
