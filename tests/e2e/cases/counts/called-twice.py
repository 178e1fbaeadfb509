# SPDX-License-Identifier: MIT
"""A loop that the optimizer removes from one call does not show only the other's hits."""

from harness import Case, Shader

TWICE = Shader(
    "twice.comp",
    """
layout(binding = 0) volatile buffer Out { uint results[]; };
uint id = gl_GlobalInvocationID.x;
void idle() {
   for (int i = 0; i < int(id & 7u); i++) {
   }
}
void main() {
   idle();
   if (int(id & 7u) < 0)
      results[id] = id;
   idle();
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="counts")
    gpu.use(TWICE, bindings=[gpu.buffer("results", [0])])
    gpu.dispatch()
    gpu.submit()
    gpu.exit()
    gpu.expect.record("line", at="for (int", hits=1, n=0)
    gpu.expect.record("line", at="if (int", hits=1)
