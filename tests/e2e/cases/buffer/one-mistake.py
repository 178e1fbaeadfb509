# SPDX-License-Identifier: MIT
"""Accesses to neighbouring bytes on one line are shown once, and each keeps its record."""

from harness import Case, Shader

PARTS = Shader(
    "parts.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Data { uvec4 items[]; };
void main() {
   items[i].x = 1; items[i].y = 2; items[i].z = 3; items[i + 2].x = 4;
   items[i + 2].y = 5;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(PARTS, bindings=[gpu.buffer("data", [0] * 4)])
    gpu.dispatch(push=[1])
    gpu.submit()

    gpu.expect.error("buffer-bounds", n=5)
    for offset, shown in (16, 1), (20, 0), (24, 0), (48, 1), (52, 1):
        gpu.expect.stderr(f"store of 4 bytes at offset {offset} ", n=shown)
