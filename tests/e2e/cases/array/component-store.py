# SPDX-License-Identifier: MIT
"""Storing one component of an element is one store, though the compiler first loads the others."""

from harness import Case, Shader

PART = Shader(
    "part.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uvec2 answers[]; };
void main() {
   uvec2 pairs[2] = uvec2[](uvec2(1, 2), uvec2(3, 4));
   pairs[i].y = 5;
   answers[i - 1] = pairs[0] + pairs[1];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [0] * 4)
    gpu.use(PART, bindings=[answers])
    for index in 1, 2:
        gpu.dispatch(push=[index])
    gpu.submit()

    gpu.expect.error("array-bounds", at=".y = 5", access="store", index=2, count=1, command_index=1)
    answers.expect([4, 7, 4, 6])
