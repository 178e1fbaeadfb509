# SPDX-License-Identifier: MIT
"""Texels of a storage image race like a buffer's words.  Each layer has its own."""

from harness import Case, Format, Shader, transfers

PAINT = Shader(
    "paint.comp",
    """
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { int mask, layer, value; };
layout(binding = 0, r32ui) uniform uimage2DArray image;
void main() {
   int i = int(gl_LocalInvocationIndex);
   imageStore(image, ivec3(i & 1, (i & mask) / 2, layer), uvec4(value + i));
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="memory-race")
    image = gpu.image("image", format=Format.R32_UINT, arrayed=True, layers=2)
    gpu.use(PAINT, bindings=[image.storage()])
    with gpu.barriers(None):
        gpu.dispatch(push=[3, 0, 0])
        gpu.dispatch(push=[3, 1, 10])
        transfers.image_barrier(gpu, image)
        gpu.dispatch(push=[3, 0, 20])
    gpu.dispatch(push=[3, 0, 30])
    gpu.dispatch(push=[1, 0, 0])
    gpu.submit()

    gpu.expect.warning(
        check="memory-race", at="imageStore", message="*or image memory barrier*", command_index=3
    )
    gpu.expect.warning(
        check="memory-race",
        message="store at texel (*, 0) * another invocation's store",
        command_index=4,
    )
