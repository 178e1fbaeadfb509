# SPDX-License-Identifier: MIT
"""A shader with more counters than a CPU driver keeps for a thread, and one without lines."""

from harness import PRESENT, Case, Shader, at_least

BRANCHES = 700
SOURCE = (
    "layout(local_size_x = 8) in;\nlayout(binding = 0) buffer Data { uint sum; };\nvoid main() {\n"
    + "".join(
        f"if (gl_GlobalInvocationID.x == {n}) atomicAdd(sum, {n + 1});\n" for n in range(BRANCHES)
    )
    + "}\n"
)


def test(case: Case) -> None:
    for debug in "-g", "":
        gpu = case.start(words="counts")
        gpu.use(Shader("large.comp", SOURCE, debug=debug), bindings=[gpu.buffer("sum", [0])])
        gpu.dispatch(50)
        gpu.submit()
        gpu.exit()

        for total in gpu.expect.time(atomics=400):
            case.expect_same("the instructions", total["instructions"])
        if debug:
            gpu.expect.record("branch", n=400, taken=[1, 399])
            gpu.expect.record("branch", n=BRANCHES - 400, taken=[0, 400])
        else:
            gpu.expect.record("line", n=at_least(400), spirv_offset=PRESENT, atomics=at_least(1))
