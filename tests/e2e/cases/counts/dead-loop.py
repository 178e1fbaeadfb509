# SPDX-License-Identifier: MIT
"""A loop that is unrolled and then found useless does no work, and has no hits rather than some."""

from harness import Case, Shader

CHASE = Shader(
    "chase.comp",
    """
layout(binding = 0) buffer Data { uint result, links[]; };
void main() {
   uint at = 1;
   for (int i = 0; i < 4 && at != 0; i++)
      at = links[at]; // step
   result = 7;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="counts")
    gpu.use(CHASE, bindings=[gpu.buffer("data", [0, 0, 1])])
    gpu.dispatch()
    gpu.submit()
    gpu.exit()

    gpu.expect.time(loads=0, stores=1)
    gpu.expect.record("line", n=0, at="// step", hits={0, 1, 2, 3})
