# SPDX-License-Identifier: MIT
"""Compute and graphics keep their own sets, and share one count of commands."""

from harness import Case, Shader
from harness.stock import COVER, POKE

PEEK = Shader(
    "peek.frag",
    """
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(location = 0) out vec4 color;
void main() {
   color = vec4(words[1]);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    short, long = gpu.buffer("short", [1, 1], size=4), gpu.buffer("long", [0, 0])
    compute = gpu.use(POKE, bindings=[long])
    gpu.dispatch(push=[0])
    gpu.use(COVER, PEEK, bindings=[short])
    gpu.draw()
    gpu.assume_bound(compute)
    gpu.dispatch(push=[1])
    gpu.dispatch(push=[2])
    gpu.submit()

    gpu.expect.error("buffer-bounds", stage="fragment", resource={"name": "short"}, command_index=1)
    gpu.expect.error("buffer-bounds", stage="compute", resource={"name": "long"}, command_index=3)
    long.expect([5, 5])
