# SPDX-License-Identifier: MIT
"""Robustness excuses no pointer, descriptor index or local array."""

from harness import U64, Array, Case, Shader

WILD = Shader(
    "wild.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform Push { Word nowhere; uint i; };
layout(binding = 0) buffer Out { uint answers[]; };
layout(binding = 1) buffer In { uint value; } sources[2];
void main() {
   uint pair[2] = uint[](i, i + 1);
   answers[0] = pair[i];
   answers[1] = sources[i].value;
   answers[2] = nowhere.value;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("robustBufferAccess2")
    answers, source = gpu.buffer("answers", [9] * 3), gpu.buffer("source", [1])
    gpu.use(WILD, bindings=[answers, Array([source, source])])
    gpu.dispatch(push=[U64(0), 2])
    gpu.submit()

    gpu.expect.error("array-bounds", at="pair[i]", index=2)
    gpu.expect.error("descriptor-index", at="sources[i]", index=2)
    gpu.expect.error("address-bounds", at="nowhere.value", address=0)
    answers.expect([0, 0, 0])
