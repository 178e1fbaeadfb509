# SPDX-License-Identifier: MIT
"""Atomics of 32 and 64 bits past the range change nothing and return zero."""

from harness import U64, Case, Shader

TALLY = Shader(
    "tally.comp",
    """
layout(push_constant) uniform Push { uint bin; };
layout(binding = 0) buffer Narrow { uint narrow[]; };
layout(binding = 1) buffer Wide { uint64_t wide[]; };
layout(binding = 2) buffer Before { uint before[][3]; };
void main() {
   before[bin - 1][0] = atomicAdd(narrow[bin], 10);
   before[bin - 1][1] = atomicCompSwap(narrow[bin], 13, 20);
   before[bin - 1][2] = uint(atomicMax(wide[bin], 70ul));
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("shaderBufferInt64Atomics")
    narrow = gpu.buffer("narrow", [3, 3, 13], size=8)
    wide = gpu.buffer("wide", [U64(6)] * 3, size=16)
    before = gpu.buffer("before", [9] * 6)
    gpu.use(TALLY, bindings=[narrow, wide, before])
    gpu.dispatch(push=[1])
    gpu.dispatch(push=[2])
    gpu.submit()

    for at, size in ("atomicAdd", 4), ("atomicCompSwap", 4), ("atomicMax", 8):
        gpu.expect.error(
            "buffer-bounds", at=at, access="atomic", offset=2 * size, size=size, command_index=1
        )
    narrow.expect([3, 20, 13])
    wide.expect([U64(6), U64(70), U64(6)])
    before.expect([3, 13, 6, 0, 0, 0])
