# SPDX-License-Identifier: MIT
"""The optimizer still sees through a float that is stored and loaded again, and cancels a sum."""

from harness import Case, Shader

CANCEL = Shader(
    "cancel.comp",
    """
layout(binding = 0) buffer Data { float values[]; };
layout(push_constant) uniform Push { uint i; float large, small; };
void main() {
   float local[4];
   local[i] = large + small;
   values[0] = local[i] - large;
   values[i] = large + small;
   values[i] -= large;
}
""",
)


def test(case: Case) -> None:
    for words in None, "1":
        gpu = case.start(words=words)
        values = gpu.buffer("values", [7.0, 7.0])
        gpu.use(CANCEL, bindings=[values])
        gpu.dispatch(push=[1, 1.0e8, 1.5])
        gpu.submit()
        case.expect_same("the values", values.words())
