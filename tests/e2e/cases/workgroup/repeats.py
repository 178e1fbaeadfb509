# SPDX-License-Identifier: MIT
"""The copies of an unrolled load share a test, unless a barrier, a store or an index differs."""

from harness import Case, Gpu, Shader, between

SIZE = 8


def run(case: Case, words: str, turn: str, after: str = "") -> Gpu:
    shader = Shader(
        "repeats.comp",
        f"""
layout(local_size_x = {SIZE}) in;
layout(binding = 0) buffer Out {{ uint sums[]; }};
shared uint tile[{SIZE} + 1];
void main() {{
   uint i = gl_LocalInvocationIndex, sum = 0;
   tile[i] = i;
   barrier();
   [[unroll]] for (uint k = 0; k < 3; k++) {{
      {turn}
   }}
   {after}
   sums[i] = sum;
}}
""",
    )
    gpu = case.start(words=words)
    gpu.use(shader, bindings=[gpu.buffer("sums", [0] * SIZE)])
    gpu.dispatch()
    gpu.submit()
    return gpu


def test(case: Case) -> None:
    gpu = run(case, "uninit-shared", "sum += tile[i + 1] << k;")
    gpu.expect.warning(check="uninit-shared", offset=4 * SIZE, count=1)

    gpu = run(case, "uninit-shared", "sum += tile[i % 2 + 5 + k];")
    gpu.expect.warning(check="uninit-shared", offset=4 * SIZE)
    run(case, "uninit-shared", "sum += tile[i % 2 + 4 + k];")

    # Only the last copy races with the store.
    for wait in "barrier()", "subgroupBarrier()":
        gpu = run(case, "shared-race", f"if (k > 0) {wait}; sum += tile[i ^ 1];", "tile[i] = 0;")
        gpu.expect.error("shared-race", at="tile[i] = 0", access="store")
        run(case, "shared-race", f"sum += tile[i ^ 1]; {wait};", "tile[i] = 0;")

    # The first copy comes before any store, so the load's finding is a later copy's.
    gpu = run(case, "shared-race", "sum += tile[i ^ 1]; tile[i] = sum;")
    gpu.expect.error("shared-race", access="store")
    gpu.expect.error("shared-race", access="load", count=between(SIZE, 2 * SIZE))
