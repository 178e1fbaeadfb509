# SPDX-License-Identifier: MIT
"""A shader that may synchronize through atomics is not searched for races, and says so."""

from harness import Case, Shader

LAST_SUMS = Shader(
    "last.comp",
    """
layout(binding = 0) coherent buffer Data { uint done, sum, parts[2]; };
void main() {
   parts[gl_WorkGroupID.x] = 3;
   memoryBarrierBuffer();
   if (atomicAdd(done, 1) == 1) {
      memoryBarrierBuffer();
      sum = parts[0] + parts[1];
   }
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="memory-race")
    data = gpu.buffer("data", [0] * 4)
    gpu.use(LAST_SUMS, bindings=[data])
    gpu.dispatch(2)
    gpu.submit()

    data.expect([2, 6, 3, 3])
    gpu.expect.stderr("not checked: memory races .* synchronizes through atomics")
