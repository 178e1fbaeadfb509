# SPDX-License-Identifier: MIT
"""What did not run has a record of 0, in an unused shader too.  Dead code has none."""

from harness import Case, Shader

PATHS = Shader(
    "paths.comp",
    """
layout(local_size_x = 8) in;
layout(constant_id = 0) const bool DEBUG = false;
layout(push_constant) uniform Push { uint never; };
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   uint id = gl_LocalInvocationIndex, x = items[id];
   if (id < 3) // select
      x += 5; // short
   if (never != 0) // untaken
      items[8] = x; // missed
   if (DEBUG) // decided
      items[9] = x; // removed
   switch (id) { // cases
   case 1: x *= 3; break;
   case 5: case 6: x ^= 9; break;
   case 99: x = 0; break;
   default: x++;
   }
   items[id] = x;
}
""",
)
UNUSED = Shader(
    "unused.comp",
    "layout(binding = 0) buffer Data { uint word; };\nvoid main() { word = 1; } // unused\n",
)


def test(case: Case) -> None:
    for _ in "compiled", "cached":
        gpu = case.start(words="counts")
        sets = [gpu.set(gpu.buffer("items", [0] * 10))]
        gpu.pipeline(UNUSED, sets=sets)
        gpu.use(PATHS, sets=sets)
        gpu.dispatch(push=[0])
        gpu.submit()
        gpu.exit()

        expect = gpu.expect
        expect.time()
        for at, hits in ("short", 3), ("missed", 0), ("unused", 0):
            expect.record("line", at=f"// {at}", hits=hits)
        expect.record("line", n=0, at="// removed")
        expect.record("line", sources=UNUSED.files)

        for at, taken in ("select", [3, 5]), ("untaken", [0, 8]), ("cases", [1, 2, 0, 5]):
            expect.record("branch", line=expect.position(f"// {at}")["line"], index=0, taken=taken)
        expect.record("branch", n=3)
