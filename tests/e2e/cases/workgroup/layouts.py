# SPDX-License-Identifier: MIT
"""Neighbouring bytes, components and members are apart.  What overlaps is not."""

from harness import PRESENT, Case, Shader, between

TYPES = Shader(
    "types.comp",
    """
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { uint fault; };
layout(binding = 0) buffer Out { uint sums[4]; };
struct Mixed { uint8_t byte; uint64_t wide; bool flag; uint16_t half_word; };
shared uint8_t bytes[5];
shared uvec4 vectors[2];
shared Mixed mixed;
shared mat2 matrix;
shared uint16_t table[40];
void main() {
   uint i = gl_LocalInvocationIndex;
   bytes[i] = uint8_t(i);
   if (i < 3) vectors[1][i] = 10;
   matrix[i / 2][i % 2] = 50;
   if (i == 0) mixed.byte = uint8_t(1);
   if (i == 1) mixed.wide = 1000;
   if (i == 2) mixed.flag = true;
   if (i == 3 && fault != 1) mixed.half_word = uint16_t(0);
   uint16_t zeros[40];
   for (uint k = 0; k < 40; k++) zeros[k] = uint16_t(0);
   if (i == 0) table = zeros;
   if (i == 1 && fault == 4) table[39] = uint16_t(0);
   barrier();
   Mixed copy = mixed;
   uvec2 pair = vectors[1].xz;
   uint sum = bytes[3 - i + uint(fault == 3)] + pair.x + pair.y + uint(matrix[1].x + matrix[0].y);
   if (i == 0 && fault == 2) vectors[1].z = 10;
   if (i == 1) vectors[1].w = 7;
   sums[i] = sum + uint(copy.wide) + table[13 * i];
}
""",
)
ALIASED = Shader(
    "aliased.comp",
    """
#version 460
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { uint fault; };
layout(binding = 0) buffer Out { uint sums[4]; };
shared Words { uint words[12]; };
shared Pairs { layout(offset = 16) uvec2 pairs[4]; };
shared Rows { layout(row_major) mat2 rows; };
void main() {
   uint i = gl_LocalInvocationIndex;
   if (i < 3 || fault != 1) pairs[i] = uvec2(i, 10);
   if (i < 2) rows[i] = vec2(0, 2);
   uint own = i < 3 ? words[5 + 2 * i] : 10;
   if (i == 0 && fault == 2) own = words[1];
   barrier();
   sums[i] = own + words[4 + 2 * i] + words[2] / 0x40000000;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("workgroupMemoryExplicitLayout", words="all")
    for shader, faults, sums in (
        (TYPES, [0, 1, 2, 3, 4], [1123, 1122, 1121, 1120]),
        (ALIASED, [0, 1, 2], [11, 12, 13, 14]),
    ):
        out = gpu.buffer("sums", [0] * 4)
        gpu.use(shader, bindings=[out])
        for fault in faults[::-1]:
            gpu.dispatch(push=[fault])
        gpu.submit()
        out.expect(sums)

    uninit = {"check": "uninit-shared", "access": "load"}
    gpu.expect.warning(**uninit, at="bytes[3 - i", command_index=1, offset=4, variable="bytes")
    gpu.expect.warning(**uninit, at="= mixed", command_index=3, offset=20, count=4)
    gpu.expect.warning(**uninit, at="own + words", command_index=1, offset=40, invocation=[3])

    race = {"other": PRESENT, "n": between(1, 2)}
    gpu.expect.error("shared-race", file="*types.comp", command_index=2, offset=24, **race)
    gpu.expect.error("shared-race", variable="table", command_index=0, offset=78, count=1, **race)
    gpu.expect.error("shared-race", file="*aliased.comp", command_index=0, offset=4, **race)
