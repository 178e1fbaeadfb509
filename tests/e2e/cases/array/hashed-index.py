# SPDX-License-Identifier: MIT
"""A product that wraps can have any value, so its top bits prove no smaller bound."""

from harness import Case, Shader

HASHED = Shader(
    "hashed.comp",
    """
layout(push_constant) uniform Push { uint key, answer; };
layout(binding = 0) buffer Out { uint answers[]; };
void main() {
   uint buckets[3] = uint[](10, 20, 30);
   answers[answer] = buckets[key * 0x9e3779b1u >> 30];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 2)
    gpu.use(HASHED, bindings=[answers])
    for answer, key in enumerate([1, 3]):
        gpu.dispatch(push=[key, answer])
    gpu.submit()

    gpu.expect.error("array-bounds", at="= buckets[", index=3, limit=3, command_index=1)
    answers.expect([30, 0])
