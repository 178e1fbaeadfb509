# SPDX-License-Identifier: MIT
"""A short loop that goes one too far is one site, whose last turn is not optimized away."""

from harness import Case, Shader

SUM = Shader(
    "sum.comp",
    """
layout(binding = 0) buffer Data { uint total, turns; uint seed; };
void main() {
   uint taps[4] = uint[](seed, seed * 2, seed * 3, seed * 4);
   uint sum = 0, n = 0;
   for (int k = 0; k <= 4; k++) {
      sum += taps[k];
      n++;
   }
   total = sum;
   turns = n;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0, 0, 3])
    gpu.use(SUM, bindings=[data])
    gpu.dispatch()
    gpu.submit()

    gpu.expect.error("array-bounds", at="taps[k]", index=4, limit=4, count=1)
    data.expect([30, 5])
