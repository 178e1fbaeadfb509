# SPDX-License-Identifier: MIT
"""A function that is called from many places is still one site."""

from harness import Case, Shader, between

CALLS = Shader(
    "calls.comp",
    """
layout(binding = 0) buffer Data { uint items[]; };
void mark(uint i) {
   items[i] = i;
}
void main() {
   mark(1);
   mark(2);
   mark(3);
   mark(4);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 5, size=8)
    gpu.use(CALLS, bindings=[data])
    gpu.dispatch()
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="items[i] = i", offset={8, 12, 16}, count=between(1, 3))
    data.expect([0, 1, 0, 0, 0])
