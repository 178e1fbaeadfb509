# SPDX-License-Identifier: MIT
"""A barrier that serves only a dispatch's indirect read is enough for the check and its copy."""

from harness import Case, Shader
from harness.barriers import fresh_arguments

TALLY = Shader(
    "tally.comp",
    """
layout(binding = 0) buffer Out { uint total; };
void main() { atomicAdd(total, gl_NumWorkGroups.x); }
""",
)


def test(case: Case) -> None:
    for compute_queue in False, True:
        gpu = case.start(compute_queue=compute_queue)
        total = gpu.buffer("total", [0])
        too_high = gpu.limits["maxComputeWorkGroupCount[1]"] + 1
        for height in 2, too_high:
            groups = fresh_arguments(gpu, [3, height, 1, 0])
            gpu.use(TALLY, bindings=[total])
            gpu.dispatch_indirect(groups)
        gpu.submit()

        gpu.expect.error("indirect-args", index=too_high)
        total.expect([3 * 3 * 2])
        if gpu.limits["isCpu"]:
            break  # lavapipe has one queue
