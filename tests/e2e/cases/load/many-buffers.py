# SPDX-License-Identifier: MIT
"""Among 100,000 live buffers, a pointer is still checked to the byte and its buffer named."""

from harness import Case, Shader

BUFFERS, SPACING = 100_000, 256
VISIT = Shader(
    "visit.comp",
    """
layout(local_size_x = 100) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words first; uint unlucky; };
void main() {
   uint i = gl_GlobalInvocationID.x;
   first.at[i * 64 + (i == unlucky ? 5 : 4)] = i;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    arena = gpu.buffer("arena", size=BUFFERS * SPACING)
    for number in range(BUFFERS):
        arena.alias(f"block {number}", number * SPACING, 20)
    base = arena.address()
    arena.destroy()
    gpu.use(VISIT)
    gpu.dispatch(BUFFERS // 100, push=[base, 71_234])
    gpu.submit()

    gpu.expect.error(
        "address-bounds",
        address=base + 71_234 * SPACING + 20,
        count=1,
        resource={"name": "block 71234", "freed": False},
    )
    arena.expect([BUFFERS - 1], offset=(BUFFERS - 1) * SPACING + 16)
