# SPDX-License-Identifier: MIT
"""An index that is negative, or whose byte offset wraps, is an error even if it lands in range."""

from harness import Case, Shader

SIGNED = Shader(
    "signed.comp",
    """
layout(push_constant) uniform Push { int i; };
layout(binding = 0) buffer Data { uint header[4]; uint items[]; };
void main() {
   items[i] = 5;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 8)
    gpu.use(SIGNED, bindings=[data])
    bad = [-1, -4, -5, 2**30, 2**30 + 2, 2**30 - 4, -(2**31), 2**31 - 1]
    for index in bad:
        gpu.dispatch(push=[index])
    gpu.dispatch(push=[0])
    gpu.submit()

    for command in range(len(bad)):
        gpu.expect.error("buffer-bounds", at="items[i]", limit=32, command_index=command)
    data.expect([0, 0, 0, 0, 5, 0, 0, 0])
