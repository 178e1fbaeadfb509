# SPDX-License-Identifier: MIT
"""An indirect trace of too many rays is dropped."""

from harness import Case, Shader

COUNT = Shader(
    "count.rgen",
    """
layout(binding = 0) buffer Out { uint launched; };
void main() { atomicAdd(launched, 1); }
""",
)


def test(case: Case) -> None:
    gpu = case.start("rayTracingPipeline", "rayTracingPipelineTraceRaysIndirect")
    limit = gpu.limits["maxRayDispatchInvocationCount"]
    launched, sizes = (
        gpu.buffer("launched", [0]),
        gpu.buffer("sizes", [limit // 4096 + 1, 64, 64, 3, 2, 1]),
    )
    gpu.use(COUNT, bindings=[launched])
    gpu.trace_indirect(sizes)
    gpu.trace_indirect(sizes, offset=12)
    gpu.submit()

    gpu.expect.error(
        "indirect-args",
        vuid="VUID-VkTraceRaysIndirectCommandKHR-width-03641",
        command="vkCmdTraceRaysIndirectKHR",
        command_index=0,
    )
    launched.expect([6])
