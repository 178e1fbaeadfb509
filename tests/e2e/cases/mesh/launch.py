# SPDX-License-Identifier: MIT
"""A task shader's launch past any limit is dropped."""

from harness import Case, Shader
from harness.stock import PAINT

LAUNCH = Shader(
    "launch.task",
    """
layout(push_constant) uniform Push { uvec3 groups; };
void main() {
   EmitMeshTasksEXT(groups.x, groups.y, groups.z);
}
""",
)
COUNT = Shader(
    "count.mesh",
    """
layout(points, max_vertices = 1, max_primitives = 1) out;
layout(binding = 0) buffer Out { uint launched; };
void main() {
   SetMeshOutputsEXT(0, 0);
   atomicAdd(launched, 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("taskShader")
    x, y, z = (gpu.limits[f"maxMeshWorkGroupCount[{axis}]"] for axis in range(3))
    total = gpu.limits["maxMeshWorkGroupTotalCount"]
    launched = gpu.buffer("launched", [0])
    gpu.use(LAUNCH, COUNT, PAINT, bindings=[launched])
    bad = {
        "07299": (x + 1, 1, 1),
        "07300": (1, y + 1, 1),
        "07301": (1, 1, z + 1),
        "07302": (total // 1024 + 1, 32, 32),
    }
    # A zero keeps the launches that are at their limits cheap.
    for groups in [*bad.values(), (x, 0, 1), (1, y, 0), (0, 1, z), (1, 2, 3)]:
        gpu.draw_mesh(push=groups)
    gpu.submit()

    for command, rule in enumerate(bad):
        gpu.expect.error(
            "mesh-output",
            at="EmitMeshTasksEXT",
            stage="task",
            vuid=f"VUID-RuntimeSpirv-TaskEXT-{rule}",
            index=[x + 1, y + 1, z + 1, (total // 1024 + 1) * 1024][command],
            limit=[x, y, z, total][command],
            command_index=command,
        )
    launched.expect([6])
