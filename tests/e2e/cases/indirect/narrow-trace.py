# SPDX-License-Identifier: MIT
"""A barrier that serves only a trace's indirect read is enough for the check and its copy."""

from harness import Case, Shader
from harness.barriers import fresh_arguments

TALLY = Shader(
    "tally.rgen",
    """
layout(binding = 0) buffer Out { uint total; };
void main() { atomicAdd(total, gl_LaunchSizeEXT.x); }
""",
)


def test(case: Case) -> None:
    gpu = case.start("rayTracingPipeline", "rayTracingPipelineTraceRaysIndirect")
    total = gpu.buffer("total", [0])
    # Several, so that some copy shares a cache line with what the check reads.
    for _ in range(4):
        size = fresh_arguments(gpu, [3, 2, 1, 0])
        gpu.use(TALLY, bindings=[total])
        gpu.trace_indirect(size)
    gpu.submit()
    total.expect([4 * 3 * 3 * 2])
