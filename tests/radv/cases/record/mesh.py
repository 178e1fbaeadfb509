# SPDX-License-Identifier: MIT
"""A task shader, which runs on another queue, gets the record of its mesh and fragment shaders."""

from harness import Case, Shader
from harness.shim import Card
from harness.stock import PAINT

LAUNCH = Shader("launch.task", "void main() { EmitMeshTasksEXT(1, 1, 1); }")
BUILD = Shader(
    "build.mesh",
    """
layout(points, max_vertices = 1, max_primitives = 1) out;
void main() {
   SetMeshOutputsEXT(1, 1);
   gl_MeshVerticesEXT[0].gl_Position = vec4(1);
   gl_PrimitivePointIndicesEXT[0] = 0;
}
""",
)


def test(case: Case) -> None:
    card = Card(case, "taskShader", "shaderObject")
    gpu = card.gpu
    for form in "pipeline", "objects", "linked objects":
        gpu.use(LAUNCH, BUILD, PAINT, form=form)
        gpu.draw_mesh()
        gpu.draw_mesh()
        launches = [item for item in card.launches(gpu.finish()) if "TASKMESH" in item.packet]

        tasks = [item.record for item in launches if set(item.records) == {"COMPUTE"}]
        meshes = [item.record for item in launches if set(item.records) == {"GS", "PS"}]
        assert tasks == meshes, launches
        assert [record.command for record in tasks] == [0, 1]
