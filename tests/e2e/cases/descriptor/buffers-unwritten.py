# SPDX-License-Identifier: MIT
"""In a descriptor buffer, bytes that the driver never gave are reported and not used."""

from harness import Array, Case, Format, Shader

READ = Shader(
    "read.comp",
    """
#extension GL_EXT_samplerless_texture_functions : require
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uvec4 seen[]; };
layout(binding = 1) buffer Block { uint word; } blocks[3];
layout(binding = 2) uniform Table { uint word; } tables[3];
layout(binding = 3) uniform usamplerBuffer texels[3];
layout(binding = 4) uniform utexture2D images[3];
void main() {
   seen[i].x = blocks[i].word;
   seen[i].y = tables[i].word;
   seen[i].z = texelFetch(texels[i], 0).x;
   seen[i].w = texelFetch(images[i], ivec2(0), 0).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("descriptorBuffer")
    seen, data = gpu.buffer("seen", [9] * 12), gpu.buffer("data", [7] * 4)
    image = gpu.image("image", [7], Format.R32_UINT).sampled()
    items = data.storage(), data.uniform(), data.texels("texels", 4).descriptor, image
    arrays = [Array([item, None, item]) for item in items]
    gpu.use(READ, sets=[gpu.set(seen.storage(), *arrays, via="buffer")])
    for i in range(3):
        gpu.dispatch(push=[i])
    gpu.submit()

    for name in "blocks", "tables", "texels", "images":
        gpu.expect.error("descriptor-invalid", at=f"{name}[i]", index=1, command_index=1)
    gpu.expect.stderr("not checked: samplers .* in descriptor buffers")
    seen.expect([7] * 4 + [0] * 4 + [7] * 4)
