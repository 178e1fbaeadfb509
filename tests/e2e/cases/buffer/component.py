# SPDX-License-Identifier: MIT
"""Reading one component of a vector needs only that component to be in range."""

from harness import Case, Shader

ONE = Shader(
    "component.comp",
    """
layout(binding = 0) buffer Data { uvec4 first, second; };
void main() {
   first.x = second.y;
   first.y = second.z;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", range(10, 18), size=24)
    gpu.use(ONE, bindings=[data])
    gpu.dispatch()
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="second.z", access="load", offset=24, size=4, limit=24)
    data.expect([15, 0, 12, 13])
