# SPDX-License-Identifier: MIT
"""A dispatch past a limit is dropped, also when a shader has just written its size."""

from harness import ABSENT, Case, Shader

SIZE = Shader(
    "size.comp",
    """
layout(push_constant) uniform Push { uvec3 wanted; uint write; };
layout(binding = 0) buffer Data { uint launched, unused[3]; uvec3 groups; };
void main() {
   if (write != 0)
      groups = wanted;
   else
      atomicAdd(launched, 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("arguments", [0] * 7)
    gpu.use(SIZE, bindings=[data])
    launched = 0
    for axis, rule in enumerate(["x-00417", "y-00418", "z-00419"]):
        limit = gpu.limits[f"maxComputeWorkGroupCount[{axis}]"]
        if limit == 2**32 - 1:
            continue
        # Zeros keep the dispatch that is at the limit cheap.
        for size, others in (limit, 0), (limit + 1, 1), (3, 1):
            gpu.dispatch(push=[size if n == axis else others for n in range(3)] + [1])
            gpu.dispatch_indirect(data, offset=16, push=[0] * 4)
        gpu.submit()

        gpu.expect.error(
            "indirect-args",
            vuid=f"VUID-VkDispatchIndirectCommand-{rule}",
            index=limit + 1,
            limit=limit,
            command="vkCmdDispatchIndirect",
            command_index=3,
            shader=ABSENT,
        )
        launched += 3
        data.expect([launched])
