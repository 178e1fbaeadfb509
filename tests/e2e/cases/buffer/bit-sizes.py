# SPDX-License-Identifier: MIT
"""Ranges are exact to the byte for 8-, 16- and 64-bit accesses."""

from harness import Case, Shader

SIZES = Shader(
    "sizes.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
layout(binding = 1) buffer Halves { uint16_t halves[]; };
layout(binding = 2) buffer Longs { uint64_t longs[]; };
void main() {
   bytes[i] = uint8_t(0xaa);
   halves[i] = uint16_t(0xbbbb);
   longs[i] = 0xccccccccccccccccul;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("storageBuffer8BitAccess", "storageBuffer16BitAccess")
    buffers = {size: gpu.buffer(f"of {size}", [0] * 12) for size in (1, 2, 8)}
    # Each range ends one byte before the end of its sixth element.
    gpu.use(SIZES, bindings=[buffer.storage(6 * size - 1) for size, buffer in buffers.items()])
    gpu.dispatch(push=[4])
    gpu.dispatch(push=[5])
    gpu.submit()

    for size, at, byte in (
        (1, "bytes[i]", b"\xaa"),
        (2, "halves[i]", b"\xbb"),
        (8, "longs[i]", b"\xcc"),
    ):
        gpu.expect.error(
            "buffer-bounds", at=at, offset=5 * size, size=size, limit=6 * size - 1, command_index=1
        )
        buffers[size].expect([(bytes(4 * size) + byte * size).ljust(48, b"\0")])
