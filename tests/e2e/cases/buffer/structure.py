# SPDX-License-Identifier: MIT
"""Loading a whole structure is one site, however many members are outside."""

from harness import Case, Shader, between

WHOLE = Shader(
    "whole.comp",
    """
struct Body { uint mass; uint spin[3]; uvec2 place; };
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { Body copies[]; };
layout(binding = 1) buffer In { Body bodies[]; };
void main() {
   Body body = bodies[i];
   copies[i] = body;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    copies, bodies = gpu.buffer("copies", [9] * 12), gpu.buffer("bodies", range(1, 13), size=24)
    gpu.use(WHOLE, bindings=[copies, bodies])
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()

    gpu.expect.error(
        "buffer-bounds", at="= bodies[i]", offset=between(24, 40), limit=24, command_index=1
    )
    copies.expect([1, 2, 3, 4, 5, 6] + [0] * 6)
