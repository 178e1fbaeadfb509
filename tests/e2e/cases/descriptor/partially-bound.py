# SPDX-License-Identifier: MIT
"""A hole in a partially bound array is an error only when a shader reaches it."""

from harness import ABSENT, Array, Case, Format, Shader

HOLES = Shader(
    "holes.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uvec3 seen[]; };
layout(binding = 1) uniform In { uint value; } blocks[3];
layout(binding = 2) uniform usampler2D images[3];
layout(binding = 3) uniform usamplerBuffer tables[3];
void main() {
   seen[i].x = blocks[i].value;
   seen[i].y = textureLod(images[i], vec2(0), 0).x;
   seen[i].z = texelFetch(tables[i], 0).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    seen, data = gpu.buffer("seen", [9] * 12), gpu.buffer("data", [6] * 4)
    image = gpu.image("image", [7], Format.R32_UINT).combined(gpu.sampler())
    arrays = [
        Array([item, None, item], partial=True)
        for item in (data.uniform(), image, data.texels("table", 4))
    ]
    gpu.use(HOLES, bindings=[seen, *arrays])
    for index in range(3):
        gpu.dispatch(push=[index])
    gpu.submit()

    for binding, at in enumerate(["blocks[i]", "images[i]", "tables[i]"], 1):
        gpu.expect.error(
            "descriptor-invalid",
            at=at,
            vuid="VUID-vkCmdDispatch-None-08114",
            binding=binding,
            index=1,
            command_index=1,
            resource=ABSENT,
        )
    seen.expect([6, 7, 6, 9, 0, 0, 0, 9, 6, 7, 6, 9])
