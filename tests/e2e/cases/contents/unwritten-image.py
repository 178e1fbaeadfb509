# SPDX-License-Identifier: MIT
"""A transition from UNDEFINED loses one level of one layer, until something writes to it."""

from harness import Case, Format, Shader, transfers

READ = Shader(
    "read.comp",
    """
#extension GL_EXT_samplerless_texture_functions : require
layout(push_constant) uniform Push { int level, layer, stores; };
layout(binding = 0) uniform utexture2DArray layers;
layout(binding = 1, r32ui) uniform uimage2DArray image;
layout(binding = 2) buffer Out { uint sum; };
void main() {
   if (stores != 0)
      imageStore(image, ivec3(0, 0, layer), uvec4(1));
   else
      sum += texelFetch(layers, ivec3(0, 0, layer), level).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="uninit-memory")
    image = gpu.image("atlas", format=Format.R32_UINT, arrayed=True, layers=3, levels=2)
    result = gpu.buffer("result", [0])
    gpu.use(READ, bindings=[image.sampled(), image.storage(), result])

    gpu.dispatch(push=[1, 1, 0])
    transfers.image_barrier(gpu, image, level=1, layer=1, discard=True)
    for level, layer in (0, 1), (1, 0), (1, 2), (1, 1):
        gpu.dispatch(push=[level, layer, 0])
    gpu.submit()
    gpu.expect.warning(
        check="uninit-memory",
        at="texelFetch",
        message="load at level 1, layer 1 * VK_IMAGE_LAYOUT_UNDEFINED * just before command #1 *",
        resource={"name": "atlas"},
        command_index=4,
    )

    for write in (
        lambda: transfers.write_layer(gpu, image, layer=2),
        lambda: transfers.write_layer(gpu, image, layer=2, source=result),
        lambda: gpu.dispatch(push=[0, 2, 1]),
    ):
        transfers.image_barrier(gpu, image, layer=2, discard=True)
        write()
        gpu.barrier()
        gpu.dispatch(push=[0, 2, 0])
    gpu.submit()
