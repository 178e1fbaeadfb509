# SPDX-License-Identifier: MIT
"""Commands that name addresses are checked like those that name buffers."""

from harness import Case, Input, Shader
from harness.stock import CORNERS, FETCH, PAINT, WHITE

COUNT = Shader(
    "count.comp",
    """
layout(binding = 0) buffer Out { uint groups; };
void main() {
   atomicAdd(groups, 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("deviceAddressCommands")
    groups, limit = gpu.buffer("groups", [0]), gpu.limits["maxComputeWorkGroupCount[1]"]
    sizes = gpu.buffer("sizes", [1, limit + 1, 1, 2, 1, 1, 1], size=24)
    gpu.use(COUNT, bindings=[groups])
    for offset in 12, 0, 16:
        gpu.record("dispatch_at", address=sizes.address(offset), size=12)
        gpu.barrier()
    gpu.submit()
    gpu.expect.error("indirect-args", vuid="*-y-00418", command_index=1)
    gpu.expect.error("indirect-args", command="vkCmdDispatchIndirect2KHR", command_index=2, limit=0)
    groups.expect([2])

    corners, indices = gpu.buffer("corners", CORNERS * 2), gpu.buffer("indices", [0, 1, 2, 3, 4])
    draws = gpu.buffer("draws", [3, 1, 0, 0, 0, 3, 1, 1, 0, 0, 3, 1, 2, 0, 0])
    gpu.use(FETCH, PAINT, inputs=[Input()])
    gpu.record("bind_vertices_at", address=corners.address(), size=48)
    gpu.record("bind_indices_at", address=indices.address(), size=16)
    for count in 1, 3:
        gpu.draw_with("draw_indexed_at", address=draws.address(), size=60, draws=count)
    gpu.submit()
    gpu.expect.error("vertex-bounds", index=3, limit=3, command_index=1)
    gpu.expect.error("indirect-args", message="in draw 2, *", index=5, limit=4, command_index=1)
    gpu.pixels().expect([WHITE] * 16)
