# SPDX-License-Identifier: MIT
"""A mesh shader may read a payload only if a task shader has launched it."""

from harness import Case, Shader
from harness.stock import PAINT

TASK = Shader(
    "launch.task",
    """
taskPayloadSharedEXT uint payload;
void main() {
   payload = 7;
   EmitMeshTasksEXT(1, 1, 1);
}
""",
)
MESH = Shader(
    "read.mesh",
    """
layout(triangles, max_vertices = 3, max_primitives = 1) out;
layout(push_constant) uniform Push { uint reads; };
layout(binding = 0) buffer Out { uint seen; };
taskPayloadSharedEXT uint payload;
void main() {
   SetMeshOutputsEXT(0, 0);
   if (reads != 0)
      seen = payload;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("taskShader", "shaderObject")
    seen = gpu.buffer("seen", [9])
    for form in "pipeline", "objects":
        for shaders, reads, value in ((TASK, MESH), 1, 7), ((MESH,), 0, 7), ((MESH,), 1, 0):
            gpu.use(*shaders, PAINT, bindings=[seen], form=form)
            with gpu.label(form):
                gpu.draw_mesh(push=[reads])
            gpu.submit()
            seen.expect([value])
        gpu.expect.error("mesh-output", at="= payload", vuid="*-MeshEXT-12380", labels=[form])
