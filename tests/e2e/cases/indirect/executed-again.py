# SPDX-License-Identifier: MIT
"""Each execution of a secondary is judged by the arguments of its moment."""

from harness import Case, Shader

STEP = Shader(
    "step.comp",
    """
layout(push_constant) uniform Push { uint height; };
layout(binding = 0) buffer Data { uint launched, x, y, z; };
void main() {
   if (height != 0)
      y = height;
   else
      atomicAdd(launched, 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0, 1, 1, 1])
    pipeline = gpu.pipeline(STEP, bindings=[data])
    with gpu.secondary("inner") as inner:
        gpu.bind(pipeline)
        gpu.dispatch_indirect(data, offset=4, push=[0])
    for height in 2, gpu.limits["maxComputeWorkGroupCount[1]"] + 1, 5:
        gpu.bind(pipeline)
        gpu.dispatch(push=[height])
        gpu.execute(inner)
    gpu.submit()

    gpu.expect.error("indirect-args", command_buffer="inner", command_index=0, count=1)
    data.expect([7])
