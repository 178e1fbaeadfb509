# SPDX-License-Identifier: MIT
"""Private, constant and push-constant arrays are each held to their length."""

from harness import Case, Shader

CLASSES = Shader(
    "classes.comp",
    """
layout(push_constant) uniform Push { uint i; uint pushed[4]; uint after; };
layout(binding = 0) buffer Out { uint answers[][3]; };
const uint primes[4] = uint[](2, 3, 5, 7);
uint history[4];
void main() {
   for (uint k = 0; k < 4; k++)
      history[k] = i * k;
   answers[i - 3][0] = history[i];
   answers[i - 3][1] = primes[i];
   answers[i - 3][2] = pushed[i];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [1] * 6)
    gpu.use(CLASSES, bindings=[answers])
    for index in 3, 4:
        gpu.dispatch(push=[index, 60, 61, 62, 63, 64])
    gpu.submit()

    for at in "history[i]", "primes[i]", "pushed[i]":
        gpu.expect.error("array-bounds", at=at, index=4, limit=4, command_index=1)
    answers.expect([9, 7, 63, 0, 0, 0])
