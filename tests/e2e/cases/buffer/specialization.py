# SPDX-License-Identifier: MIT
"""Each specialization of a module is checked with its own constants, which the record lists."""

from harness import Case, Shader

STRIDED = Shader(
    "strided.comp",
    """
layout(constant_id = 2) const uint STRIDE = 1;
layout(constant_id = 7) const uint ROWS = 1;
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   items[STRIDE * ROWS] = STRIDE;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 9, size=28)
    for stride in 3, 4:
        gpu.use(STRIDED, bindings=[data], constants={2: stride, 7: 2})
        gpu.dispatch()
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="= STRIDE;", offset=32, specialization={"2": 4, "7": 2})
    data.expect([0] * 6 + [3, 0, 0])
