# SPDX-License-Identifier: MIT
"""Pointers are exact to the byte, for small, wide and atomic accesses."""

from harness import U64, Case, Shader

SIZES = Shader(
    "sizes.comp",
    """
layout(buffer_reference, buffer_reference_align = 1) buffer Bytes { uint8_t at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Quads { uvec4 at[]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Longs { uint64_t at[]; };
layout(push_constant) uniform Push { Bytes bytes; Quads quads; Longs longs; uint i; };
void main() {
   bytes.at[i] = uint8_t(0xaa);
   quads.at[i] = uvec4(4);
   atomicAdd(longs.at[i], 8ul);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("storageBuffer8BitAccess", "shaderBufferInt64Atomics")
    # Each buffer ends one byte before the end of its third element.
    buffers = {size: gpu.buffer(f"of {size}", [0] * 12, size=3 * size - 1) for size in (1, 16, 8)}
    gpu.use(SIZES)
    for index in 1, 2:
        gpu.dispatch(push=[*(buffer.address() for buffer in buffers.values()), index])
    gpu.submit()

    for size, at in (1, "bytes.at"), (16, "quads.at"), (8, "longs.at"):
        gpu.expect.error(
            "address-bounds",
            at=at,
            address=buffers[size].address(2 * size),
            size=size,
            resource={"name": f"of {size}"},
            command_index=1,
        )
    buffers[1].expect([0xAA00])
    buffers[16].expect([0] * 4 + [4] * 4 + [0] * 4)
    buffers[8].expect([U64(0), U64(8), U64(0)])
