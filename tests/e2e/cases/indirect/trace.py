# SPDX-License-Identifier: MIT
"""An indirect trace of too many rays is dropped, even where conditional rendering discards."""

from harness import Case, Shader

COUNT = Shader(
    "count.rgen",
    """
layout(push_constant) uniform Push { uint step; };
layout(binding = 0) buffer Out { uint launched; };
void main() { atomicAdd(launched, step); }
""",
)


def test(case: Case) -> None:
    gpu = case.start(
        "rayTracingPipeline",
        "rayTracingPipelineTraceRaysIndirect",
        "rayTracingPipelineTraceRaysIndirect2",
        "conditionalRendering",
    )
    rays = gpu.limits["maxRayDispatchInvocationCount"]
    x, y, z = (
        min(
            gpu.limits[f"maxComputeWorkGroupCount[{axis}]"]
            * gpu.limits[f"maxComputeWorkGroupSize[{axis}]"],
            2**32 - 1,
        )
        for axis in range(3)
    )
    # The last bad product is 2^66.  Zeros keep the traces that are at a limit cheap.
    bad = [
        ([x + 1, 0, 0], "width-03638"),
        ([0, y + 1, 0], "height-03639"),
        ([0, 0, z + 1], "depth-03640"),
        ([rays // 4096 + 1, 64, 64], "width-03641"),
        ([2**22] * 3, "width-03641"),
    ]
    bad = [(size, rule) for size, rule in bad if max(size) < 2**32]
    sizes = [size for size, _ in bad] + [[x, y, 0], [0, y, z], [3, 2, 1]]

    launched = gpu.buffer("launched", [0])
    gpu.use(COUNT, bindings=[launched])
    gpu.push([10])
    with gpu.only_if(gpu.buffer("never", [0])):
        for size in sizes:
            gpu.trace_indirect(gpu.buffer("size", [9, *size]), offset=4)
            gpu.trace_indirect2(*size)
    gpu.submit()

    for n, (_, rule) in enumerate(bad):
        for index, version in enumerate(["", "2"], 2 * n):
            gpu.expect.error(
                "indirect-args",
                vuid=f"VUID-VkTraceRaysIndirectCommand{version}KHR-{rule}",
                command=f"vkCmdTraceRaysIndirect{version}KHR",
                command_index=index,
            )
    launched.expect([120])
