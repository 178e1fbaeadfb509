# SPDX-License-Identifier: MIT
"""Hits are exact: in branches, loops, unrolled and inlined copies, and after a barrier."""

from harness import PRESENT, Case, Shader, at_least

PATHS = Shader(
    "paths.comp",
    """
layout(local_size_x = 21) in;
layout(push_constant) uniform Push { uint turns; };
layout(binding = 0) buffer Out { float results[]; };
float wave(float x) {
   return sin(x) * 3; // inlined
}
void main() {
   uint id = gl_LocalInvocationIndex;
   float x = results[id]; // first
   for (uint i = 0; i < turns + id; i++)
      x = cos(x) + 1; // looped
   for (int k = 0; k < 4; k++)
      x = exp(-x) + x; // unrolled
   x = wave(x) + wave(x + 1);
   barrier();
   if (id % 3 == 0) {
      results[id] = x; // some
      if (id == 3)
         debugPrintfEXT("three"); // printing
      return;
   }
   if (turns == 99)
      results[0] = 0; // never
   results[id] = -x; // others
}
""",
)
HITS = {
    "first": 21,
    "looped": sum(5 + n for n in range(21)),
    "unrolled": 4 * 21,
    "inlined": 2 * 21,
    "some": 7,
    "others": 14,
}


def test(case: Case) -> None:
    for words in None, "lines", "1,lines":
        gpu = case.start(words=words)
        results = gpu.buffer("results", [0.5] * 21)
        gpu.use(PATHS, bindings=[results], names=["paths"])
        gpu.dispatch(push=[5])
        commands = gpu.finish()
        for _ in range(3):
            gpu.submit(commands)
        case.expect_same("the results", results.words())
        gpu.exit()
        if not words:
            continue

        gpu.expect.time(invocations=3 * 21, draws=3, file="paths.comp")
        common = {"api": "vulkan", "stage": "compute", "entry": "main", "name": "paths"}
        for line, hits in HITS.items():
            gpu.expect.record(
                "line", at=f"// {line}", hits=3 * hits, uncertainty=at_least(1), **common
            )
        if words != "lines":
            gpu.expect.printf("three", n=3)
            gpu.expect.record("line", at="// printing", hits=3)
        gpu.expect.record("line", n=0, at="// never", cycles=PRESENT)
