# SPDX-License-Identifier: MIT
"""Bindings may have gaps and high numbers, and sets may be empty."""

from harness import Case, Shader

FAR = Shader(
    "far.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(set = 2, binding = 900) buffer Data { uint items[]; };
void main() {
   items[i] = 5;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data, other = gpu.buffer("data", [0] * 3, size=8), gpu.buffer("other", [0] * 8)
    gpu.use(FAR, sets=[gpu.set(), gpu.set(other), gpu.set(other, *[None] * 899, data)])
    gpu.dispatch(push=[1])
    gpu.dispatch(push=[2])
    gpu.submit()

    gpu.expect.error("buffer-bounds", set=2, binding=900, limit=8, resource={"name": "data"})
    data.expect([0, 5, 0])
