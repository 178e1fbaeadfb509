# SPDX-License-Identifier: MIT
"""An overrun that specialization turns into a constant is still reported, and still gives zero."""

from harness import Case, Shader

SIZED = Shader(
    "sized.comp",
    """
layout(constant_id = 0) const uint LENGTH = 16;
layout(binding = 0) buffer Out { uint answers[]; };
void main() {
   uint window[LENGTH];
   for (uint k = 0; k < LENGTH; k++)
      window[k] = k + 1;
   answers[LENGTH - 5] = window[5];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9, 9])
    for length in 6, 5:
        gpu.use(SIZED, bindings=[answers], constants={0: length})
        gpu.dispatch()
    gpu.submit()

    gpu.expect.error("array-bounds", at="window[5]", index=5, limit=5, specialization={"0": 5})
    answers.expect([0, 6])
