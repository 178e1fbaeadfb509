# SPDX-License-Identifier: MIT
"""A vector that lacks its alignment is blocked, and a component of it that has its own is not."""

from harness import Case, Shader

PARTS = Shader(
    "parts.comp",
    """
layout(buffer_reference, buffer_reference_align = 16) buffer Quad { uvec4 value; };
layout(push_constant) uniform Push { Quad pointer; uint i; };
layout(binding = 0) buffer Out { uvec2 results[]; };
void main() {
   Quad quad = pointer;
   uvec4 whole = quad.value;
   results[i] = uvec2(whole.y, quad.value.y);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    results, data = gpu.buffer("results", [9] * 4), gpu.buffer("data", [1, 2, 3, 4, 5])
    gpu.use(PARTS, bindings=[results])
    for i in 0, 1:
        gpu.dispatch(push=[data.address(4 * i), i])
    gpu.submit()

    gpu.expect.error("address-alignment", at="whole = quad", command_index=1)
    results.expect([2, 2, 0, 3])
