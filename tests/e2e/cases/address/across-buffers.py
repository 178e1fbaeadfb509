# SPDX-License-Identifier: MIT
"""One access may not span two buffers, even if they touch."""

from harness import Case, Shader

WIDE = Shader(
    "wide.comp",
    """
layout(buffer_reference, buffer_reference_align = 4, scalar) buffer Pair { uvec2 value; };
layout(push_constant) uniform Push { Pair pair; };
void main() {
   pair.value += 1;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    left = gpu.buffer("left", [0] * 128, size=256)
    left.alias("right", 256, 256)
    gpu.use(WIDE)
    for offset in 248, 252, 256:
        gpu.dispatch(push=[left.address(offset)])
    gpu.submit()

    gpu.expect.error(
        "address-bounds",
        n=2,
        address=left.address(252),
        size=8,
        resource={"name": "left"},
        command_index=1,
    )
    left.expect([1, 1, 1, 1], offset=248)
