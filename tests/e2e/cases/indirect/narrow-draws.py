# SPDX-License-Identifier: MIT
"""A barrier that serves only a draw's indirect reads is enough for the check and its copy."""

from harness import Case, Shader
from harness.barriers import fresh_arguments
from harness.stock import COVER, PAINT

TASK = Shader(
    "tally.task",
    """
layout(binding = 0) buffer Out { uint total; };
void main() {
   atomicAdd(total, gl_NumWorkGroups.x);
   EmitMeshTasksEXT(0, 0, 0);
}
""",
)
MESH = Shader(
    "empty.mesh",
    "layout(points, max_vertices = 1, max_primitives = 1) out;"
    "void main() { SetMeshOutputsEXT(0, 0); }",
)


def test(case: Case) -> None:
    gpu = case.start("taskShader", without=["drawIndirectFirstInstance"])
    gpu.target()

    count = fresh_arguments(gpu, [2, 0, 0, 0])
    gpu.use(COVER, PAINT)
    gpu.draw_indirect(gpu.buffer("draws", [3, 1, 0, 0, 3, 1, 0, 7]), draws=2, count=count)

    total = gpu.buffer("total", [0])
    groups = fresh_arguments(gpu, [3, 2, 1, 0])
    gpu.use(TASK, MESH, PAINT, bindings=[total])
    gpu.draw_indirect(groups, kind="mesh")
    gpu.submit()

    gpu.expect.error("indirect-args", command="vkCmdDrawIndirectCount", index=7)
    total.expect([3 * 3 * 2])
