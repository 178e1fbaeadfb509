# SPDX-License-Identifier: MIT
"""In a full subgroup each invocation's address is judged alone, however far from the others'."""

from harness import U64, Case, Shader

GATHER = Shader(
    "gather.comp",
    """
layout(local_size_x = 8) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform Push { uint64_t usual, odd; uint odd_lane, first; };
layout(binding = 0) buffer Out { uint results[]; };
void main() {
   uint lane = gl_LocalInvocationIndex;
   results[first + lane] = Word(lane == odd_lane ? odd : usual).value;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    near = gpu.buffer("near", range(1, 9), size=20)
    other = gpu.buffer("other", [77])
    # The last two differ from a good address only in the bits that the table's root takes.
    wild = [near.address(20), near.address() ^ 2**46, near.address() ^ 2**48]
    values = {near.address(16): 5, other.address(): 77} | dict.fromkeys(wild, 0)
    commands = [(odd, lane) for odd in values for lane in (0, 3, 7)]

    results = gpu.buffer("results", [9] * 8 * len(commands))
    gpu.use(GATHER, bindings=[results])
    for index, (odd, lane) in enumerate(commands):
        gpu.dispatch(push=[near.address(), U64(odd), lane, 8 * index])
    gpu.submit()

    for index, (odd, lane) in enumerate(commands):
        if odd in wild:
            gpu.expect.error(
                "address-bounds", address=odd, invocation=[lane, 0, 0], count=1, command_index=index
            )
    results.expect([values[odd] if i == lane else 1 for odd, lane in commands for i in range(8)])
