# SPDX-License-Identifier: MIT
"""A mutable descriptor has the type that was last written to it."""

from harness import Array, Case, Format, Shader, Type

HEAP = Shader(
    "heap.comp",
    """
layout(push_constant) uniform Push { uint block, image, answer; };
layout(binding = 0) buffer Out { uvec2 seen[]; };
layout(binding = 1) buffer In { uint value; } blocks[];
layout(binding = 1, r32ui) uniform uimage2D images[];
void main() {
   seen[answer].x = blocks[block].value;
   seen[answer].y = imageLoad(images[image], ivec2(0)).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("mutableDescriptorType")
    seen, block = gpu.buffer("seen", [9] * 6), gpu.buffer("block", [4] * 4)
    image = gpu.image("picture", [5], Format.R32_UINT).storage()
    heap = gpu.set(
        seen, Array([image, image, block.uniform(), None], type=Type.MUTABLE, partial=True)
    )
    heap.write(1, block, element=0)
    gpu.use(HEAP, sets=[heap])
    for answer, indices in enumerate([(0, 1), (1, 0), (2, 3)]):
        gpu.dispatch(push=[*indices, answer])
    gpu.submit()

    gpu.expect.error(
        "descriptor-mismatch", at="blocks[block]", index=1, resource={"name": "picture"}
    )
    gpu.expect.error("descriptor-mismatch", at="images[image]", index=0, resource={"name": "block"})
    gpu.expect.error("descriptor-mismatch", at="blocks[block]", index=2, command_index=2)
    gpu.expect.error("descriptor-invalid", at="images[image]", index=3, command_index=2)
    seen.expect([4, 5, 0, 0, 0, 0])
