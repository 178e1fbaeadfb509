# SPDX-License-Identifier: MIT
"""A trace's arguments must lie in a buffer, although the command names only an address."""

from harness import Case, Shader

COUNT = Shader(
    "count.rgen",
    """
layout(binding = 0) buffer Out { uint rays; };
void main() {
   atomicAdd(rays, 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("rayTracingPipeline", "rayTracingPipelineTraceRaysIndirect")
    rays, sizes = gpu.buffer("rays", [0]), gpu.buffer("sizes", [0, 2, 1, 1, 1], size=16)
    gpu.use(COUNT, bindings=[rays])
    for offset in 4, 8:
        gpu.trace_indirect(sizes, offset)
    gpu.submit()

    gpu.expect.error("indirect-args", vuid="*-indirectDeviceAddress-03636", command_index=1)
    rays.expect([2])
