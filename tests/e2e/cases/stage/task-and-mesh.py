# SPDX-License-Identifier: MIT
"""Task and mesh shaders are checked and timed."""

from harness import Case, Shader
from harness.stock import PAINT, WHITE

DATA = "layout(binding = 0) readonly buffer Data { uint extras[]; };"
LAUNCH = Shader(
    "launch.task",
    DATA
    + """
layout(local_size_x = 2) in;
void main() {
   EmitMeshTasksEXT(3 + extras[gl_WorkGroupID.x], 1, 1);
}
""",
)
BUILD = Shader(
    "build.mesh",
    DATA
    + """
layout(local_size_x = 3) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
void main() {
   uint i = gl_LocalInvocationIndex;
   SetMeshOutputsEXT(3, 1);
   gl_MeshVerticesEXT[i].gl_Position = vec4(vec2(i == 1, i == 2) * 4 - 1, extras[i / 2], 1);
   gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}
""",
)


def test(case: Case) -> None:
    for form in "pipeline", "objects", "linked objects":
        gpu = case.start("taskShader", "shaderObject")
        gpu.use(LAUNCH, BUILD, PAINT, bindings=[gpu.buffer("extras", [0, 50], size=4)], form=form)
        gpu.draw_mesh(2)
        gpu.submit()
        gpu.pixels().expect([WHITE] * 16)
        gpu.exit()

        command = {"command": "vkCmdDrawMeshTasksEXT", "offset": 4}
        gpu.expect.error("buffer-bounds", at="3 + extras", stage="task", count=2, **command)
        gpu.expect.error("buffer-bounds", at="extras[i / 2]", stage="mesh", count=6, **command)
        gpu.expect.time(stage="task", invocations=4, draws=1)
        gpu.expect.time(stage="mesh", invocations=18, draws=1)
