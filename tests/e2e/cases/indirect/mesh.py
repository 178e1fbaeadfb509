# SPDX-License-Identifier: MIT
"""An indirect mesh draw is held to the limits of its first stage, however that was bound."""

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
IDLE = Shader("idle.task", "void main() { EmitMeshTasksEXT(0, 0, 0); }")
EMPTY = Shader(
    "empty.mesh",
    "layout(points, max_vertices = 1, max_primitives = 1) out;"
    "void main() { SetMeshOutputsEXT(0, 0); }",
)
RULE = "VUID-VkDrawMeshTasksIndirectCommandEXT-TaskEXT-0"


def test(case: Case) -> None:
    gpu = case.start("taskShader", "shaderObject", "graphicsPipelineLibrary")
    for shaders, stage, first_rule, form in (
        ([TASK, MESH], "Task", 7322, "pipeline"),
        ([TASK, MESH], "Task", 7322, "libraries"),
        ([TASK, MESH], "Task", 7322, "objects"),
        ([MESH], "Mesh", 7326, "pipeline"),
        ([MESH], "Mesh", 7326, "objects"),
    ):
        x, y, z = limits = [gpu.limits[f"max{stage}WorkGroupCount[{axis}]"] for axis in range(3)]
        # Zeros keep the draws that are at a limit cheap.  The last bad product is 2^32.
        good = [x, y, 0, 0, y, z, 2, 2, 1]
        bad = [x + 1, 1, 1, 1, y + 1, 1, 1, 1, z + 1, 2048, 2048, 1024]
        launched = gpu.buffer("launched", [0])
        with gpu.label(f"{stage} {form}"):
            gpu.use(*shaders, PAINT, bindings=[launched], form=form)
            gpu.draw_indirect(gpu.buffer("draws", good + bad), draws=7, kind="mesh")
        gpu.submit()

        for n, value in enumerate([limit + 1 for limit in limits] + [2**32]):
            gpu.expect.error(
                "indirect-args",
                vuid=f"{RULE}{first_rule + n}",
                message=f"in draw {3 + n}, *",
                index=value,
                labels=[f"{stage} {form}"],
            )
        launched.expect([4])

    # Without its shaders' time, a draw of all the workgroups that a device allows is affordable.
    gpu = case.start("taskShader", words="indirect-args")
    total = gpu.limits["maxTaskWorkGroupTotalCount"]
    gpu.use(IDLE, EMPTY, PAINT)
    draws = gpu.buffer("draws", [2048, total // 2048, 1, 2048, total // 2048 + 1, 1])
    gpu.draw_indirect(draws, draws=2, kind="mesh", count=gpu.buffer("count", [2]))
    gpu.submit()
    gpu.expect.error("indirect-args", vuid=f"{RULE}7325", limit=total, count=1, index=total + 2048)
