# SPDX-License-Identifier: MIT
"""An operation is judged before the driver folds it, even if its operands are constants."""

from harness import Case, Shader

FOLDED = Shader(
    "folded.comp",
    """
layout(constant_id = 0) const float base = 1;
layout(binding = 0) buffer Out { float result; };
void main() {
   result = pow(base, 1.5);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="undefined-op")
    for base in 0.0, -1.0:
        gpu.use(FOLDED, bindings=[gpu.buffer("result", [0])], constants={0: base})
        gpu.dispatch()
    gpu.submit()
    gpu.expect.warning(check="undefined-op", at="pow(", command_index=1)
