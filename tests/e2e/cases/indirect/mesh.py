# SPDX-License-Identifier: MIT
"""An indirect mesh draw is held to the limits of its first stage."""

from harness import Case, Shader
from harness.stock import PAINT

TALLY = """
layout(binding = 0) buffer Out { uint launched; };
void main() {
   atomicAdd(launched, 1);
"""
TASK = Shader("tally.task", TALLY + "EmitMeshTasksEXT(0, 0, 0); }")
MESH = Shader(
    "tally.mesh",
    "layout(points, max_vertices = 1, max_primitives = 1) out;"
    + TALLY
    + "SetMeshOutputsEXT(0, 0); }",
)


def test(case: Case) -> None:
    gpu = case.start("taskShader")
    for shaders, stage, rules in (
        ([TASK, MESH], "Task", (7323, 7325)),
        ([MESH], "Mesh", (7327, 7329)),
    ):
        limit = gpu.limits[f"max{stage}WorkGroupCount[1]"]
        launched = gpu.buffer("launched", [0])
        # The second product is 2^32.
        draws = gpu.buffer("draws", [1, limit + 1, 1, 2048, 2048, 1024, 0, limit, 1, 2, 2, 1])
        gpu.use(*shaders, PAINT, bindings=[launched])
        gpu.draw_indirect(draws, kind="mesh")
        gpu.draw_indirect(draws, offset=12, draws=3, kind="mesh")
        gpu.submit()

        for command, rule in enumerate(rules):
            gpu.expect.error(
                "indirect-args",
                vuid=f"VUID-VkDrawMeshTasksIndirectCommandEXT-TaskEXT-0{rule}",
                command_index=command,
            )
        launched.expect([4])
