# SPDX-License-Identifier: MIT
"""Each invocation's prints come in its own order, and only from the paths that it takes."""

from harness import Case, Shader

STEPS = Shader(
    "steps.comp",
    """
layout(local_size_x = 10) in;
void main() {
   uint i = gl_GlobalInvocationID.x;
   for (uint step = 0; step < i % 4; step++)
      debugPrintfEXT("%u step %u", i, step);
   if (i % 2 == 0)
      return;
   debugPrintfEXT("%u done", i);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(STEPS)
    gpu.dispatch(2)
    commands = gpu.finish()
    gpu.submit(commands)
    gpu.submit(commands)

    for i in range(20):
        texts = [f"{i} step {step}" for step in range(i % 4)] + [f"{i} done"] * (i % 2)
        records = gpu.expect.printf("*", invocation=[i, 0, 0], n=2 * len(texts))
        assert [record["text"] for record in records] == 2 * texts
