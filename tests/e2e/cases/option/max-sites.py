# SPDX-License-Identifier: MIT
"""Raising the limit by one adds one site and keeps the others, so that it can be bisected."""

from harness import Case, Shader, between

THREE = Shader(
    "three.comp",
    """
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   items[1] = 1;
   items[3] = 3;
   items[5] = 5;
}
""",
)


def test(case: Case) -> None:
    lines: set[int] = set()
    for limit in range(5):
        gpu = case.start(words="buffer-bounds", env={"MESA_GPU_AV_MAX_SITES": str(limit)})
        gpu.use(THREE, bindings=[gpu.buffer("data", [0] * 6, size=4)])
        gpu.dispatch()
        gpu.submit()
        gpu.exit()

        found = {error["line"] for error in gpu.expect.error("buffer-bounds", n=min(limit, 3))}
        gpu.expect.summary(sites=min(limit, 3), shaders=between(min(limit, 1), 1))
        assert lines <= found
        lines = found
