# SPDX-License-Identifier: MIT
"""An index that a loop leaves behind is judged again after it, in each invocation."""

from harness import Array, Case, Shader

LAST = Shader(
    "last.comp",
    """
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { uint results[]; };
layout(binding = 1) buffer Source { uint words[]; } sources[4];
void main() {
   uint id = gl_LocalInvocationID.x, sum = 0, turn = 0;
   do {
      sum += sources[nonuniformEXT(turn + 1)].words[id];
   } while (++turn <= id);
   results[id] = sum + sources[nonuniformEXT(turn)].words[id];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    results, source = gpu.buffer("results", [9] * 4), gpu.buffer("source", [1] * 4)
    gpu.use(LAST, bindings=[results, Array([source] * 4)])
    gpu.dispatch()
    gpu.submit()
    for at in "turn + 1", "(turn)":
        gpu.expect.error("descriptor-index", at=at, index=4, invocation=[3], count=1)
    results.expect([2, 3, 4, 3])
