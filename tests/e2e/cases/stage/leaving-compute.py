# SPDX-License-Identifier: MIT
"""Faults are kept by invocations that return from a function, a loop or a switch, or break out."""

from harness import Case, Shader

EXITS = Shader(
    "exits.comp",
    """
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint items[]; };
bool probe(uint i) {
   if (i == 0) { items[10] = 1; return true; }
   return false;
}
void main() {
   uint i = gl_LocalInvocationID.x, turns = items[0];
   if (probe(i))
      return;
   for (uint k = 0; k < turns; k++) {
      if (i == 1 && k == 2) { items[11] = 1; return; }
      if (i == 2 && k == 1) { items[12] = 1; break; }
      if (i == 3 && k == 0) { items[13] = 1; continue; }
   }
   switch (i) {
   case 2: items[14] = 1; return;
   case 0: case 1: items[15] = 1;
   }
   items[i] = 7;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [5] + [0] * 15, size=16)
    gpu.use(EXITS, bindings=[data])
    gpu.dispatch()
    gpu.submit()

    for index, invocation in (10, 0), (11, 1), (12, 2), (13, 3), (14, 2):
        gpu.expect.error("buffer-bounds", at=f"items[{index}]", invocation=[invocation], count=1)
    data.expect([5, 0, 0, 7] + [0] * 12)
