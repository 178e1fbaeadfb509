# SPDX-License-Identifier: MIT
"""A search that runs off the end is reported from the loop's condition, and the zero ends it."""

from dataclasses import replace

from harness import Case, Shader

SEARCH = Shader(
    "search.comp",
    """
layout(binding = 0) buffer Out { uint length_found; };
layout(binding = 1) buffer Text { uint letters[]; };
void main() {
   uint n = 0;
   while (letters[n] != 0)
      n++;
   length_found = n;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    # The optimizer moves the load into the block that has the OpLoopMerge.
    for shader in SEARCH, replace(SEARCH, optimize=True):
        found, text = gpu.buffer("found", [0]), gpu.buffer("text", [7] * 16, size=20)
        gpu.use(shader, bindings=[found, text], name=f"optimized: {shader.optimize}")
        gpu.dispatch()
        gpu.submit()

        gpu.expect.error(
            "buffer-bounds",
            at="while (",
            offset=20,
            count=1,
            pipeline=f"optimized: {shader.optimize}",
        )
        found.expect([5])
