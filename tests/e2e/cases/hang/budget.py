# SPDX-License-Identifier: MIT
"""Each kind of loop may run for exactly its budget.  One more iteration is reported instead."""

from harness import Case, Shader

LOOPS = Shader(
    "loops.comp",
    """
layout(local_size_x = 2) in;
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) buffer Out { uint counts[][5]; };
uint search(uint goal) {
   uint tries = 0;
   while (true) {
      if (++tries == goal) break;
   }
   return tries;
}
void main() {
   uint i = gl_LocalInvocationIndex, goal = i == 1 ? n : 1, a = 0, b = 0, c = 0, d = 0;
   for (uint k = 0; k < goal; k++) {
      if (k % 2 == 0) continue;
      a += 2;
   }
   do b++; while (b < goal);
   [[unroll]] for (uint m = 0; m < goal; m++) c++;
   for (uint outer = 0; outer < 50; outer++) {
      for (uint inner = 0; inner < 50; inner++) {
         switch (inner % 2) { case 0: if (goal == 0) break; default: d++; }
      }
   }
   counts[i] = uint[](a, b, c, d, search(goal));
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="hang", env={"MESA_GPU_AV_LOOP_BUDGET": "100"})
    counts = gpu.buffer("counts", [0] * 10)
    gpu.use(LOOPS, bindings=[counts])
    for n in 100, 101:
        gpu.expect.record("error", n=0)
        gpu.dispatch(push=[n])
        gpu.submit()
        counts.expect([0, 1, 1, 2500, 1] + [100, 100, 100, 2500, 100])

    for at in "uint k = 0", "do b++", "uint m = 0", "while (true)":
        gpu.expect.error("hang", at=at, limit=100, invocation=[1, 0, 0], count=1)
