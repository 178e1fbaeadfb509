# SPDX-License-Identifier: MIT
"""An index that differs within a subgroup needs the decoration, unless only helpers differ."""

from harness import Array, Case, Format, Shader
from harness.stock import COVER

PICKS = Shader(
    "picks.comp",
    """
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { uint mask; };
layout(binding = 0) buffer Out { uint r[]; };
layout(binding = 1) buffer Block { uint word; } blocks[2];
layout(binding = 2) uniform utexture2D textures[2];
layout(binding = 3) uniform sampler samplers[2];
layout(binding = 4, r32ui) uniform uimage2D images[2];
void main() {
   uint i = gl_GlobalInvocationID.x, odd = i & 1, pick = i & mask;
   uint sum = blocks[pick].word;
   sum += texture(usampler2D(textures[pick], samplers[0]), vec2(0)).x;
   sum += texture(usampler2D(textures[0], samplers[pick]), vec2(0)).x;
   sum += imageAtomicAdd(images[pick], ivec2(0), 1);

   sum += blocks[nonuniformEXT(odd)].word + atomicAdd(blocks[nonuniformEXT(odd)].word, 0);
   sum += texture(nonuniformEXT(usampler2D(textures[odd], samplers[odd])), vec2(0)).x;
   sum += imageAtomicAdd(images[nonuniformEXT(odd)], ivec2(0), 1);
   sum += blocks[gl_WorkGroupID.x].word;
   if (odd == 1)
      sum += blocks[i % 2].word;
   r[i] = sum;
}
""",
)

# The one pixel shares its quad with three helpers.
CORNER = Shader(
    "corner.frag",
    """
layout(binding = 0) uniform sampler2D layers[2];
layout(location = 0) out vec4 color;
void main() {
   color = texture(layers[int(gl_FragCoord.x)], gl_FragCoord.xy);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="nonuniform")
    block, sampler = gpu.buffer("block", [0]), gpu.sampler()
    image = gpu.image("image", format=Format.R32_UINT)
    arrays = [Array([item] * 2) for item in (block, image.sampled(), sampler, image.storage())]
    gpu.use(PICKS, bindings=[gpu.buffer("results", [0] * 8), *arrays])
    gpu.dispatch(2, push=[0])
    gpu.dispatch(2, push=[1])
    gpu.submit()

    for binding, (at, access) in enumerate(
        [("blocks", "load"), ("textures", "sample"), ("samplers", "sample"), ("images", "atomic")],
        1,
    ):
        gpu.expect.error(
            "nonuniform",
            at=f"{at}[pick]",
            message=f"{access} through descriptor 1 of {at} * uses descriptor 0",
            vuid="VUID-RuntimeSpirv-subgroupSize-10149",
            binding=binding,
            index=1,
            count=4,
            command_index=1,
        )

    layers = Array([gpu.image("layer").combined(sampler)] * 2)
    for side in 1, 2:
        gpu.target(side=side)
        gpu.use(COVER, CORNER, bindings=[layers])
        gpu.draw()
        gpu.submit()
        gpu.expect.error("nonuniform", stage="fragment", n=side - 1)
