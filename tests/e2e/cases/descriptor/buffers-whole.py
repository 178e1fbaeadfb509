# SPDX-License-Identifier: MIT
"""A descriptor buffer's uniform ranges, types and destroyed resources are checked too."""

from harness import Array, Case, Format, Shader, Type

READ = Shader(
    "read.comp",
    """
#extension GL_EXT_samplerless_texture_functions : require
layout(push_constant) uniform Push { uint i, element; };
layout(binding = 0) buffer Out { uvec2 seen[]; };
layout(binding = 1) uniform Table { uvec4 rows[4]; } tables[4];
layout(binding = 2) uniform utexture2D images[4];
void main() {
   seen[i].x = tables[i].rows[element].x;
   seen[i].y = texelFetch(images[i], ivec2(0), 0).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("descriptorBuffer")
    seen = gpu.buffer("seen", [9] * 8)
    good, short, freed, other = (gpu.buffer("table", [7] * 16) for _ in range(4))
    image, dead = (gpu.image("image", [7], Format.R32_UINT) for _ in range(2))
    floats = gpu.image("floats", [1.0], Format.R32_FLOAT)

    # An address stays valid while any buffer holds it.
    alias = good.alias("alias", 0, 64)
    tables = [alias.uniform(32), short.uniform(16), freed.uniform(), other.storage()]
    images = [item.sampled() for item in (image, image, dead, floats)]
    table = gpu.set(seen.storage(), Array(tables, type=Type.UNIFORM), Array(images), via="buffer")
    gpu.use(READ, sets=[table])
    for i in range(4):
        gpu.dispatch(push=[i, 1])
    for item in good, freed, dead:
        item.destroy()
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="tables[i]", offset=16, limit=16, command_index=1)
    for name in "tables", "images":
        gpu.expect.error("descriptor-invalid", at=f"{name}[i]", index=2, vuid="*-08116")
        gpu.expect.error("descriptor-mismatch", at=f"{name}[i]", index=3)
    seen.expect([7, 7, 0, 7, 0, 0, 0, 0])
