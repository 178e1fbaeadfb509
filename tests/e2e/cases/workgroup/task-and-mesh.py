# SPDX-License-Identifier: MIT
"""Task and mesh shaders have workgroups too."""

from harness import Case, Shader, between
from harness.stock import PAINT, WHITE

COMMON = """
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Data { uint fault; };
shared uint slots[4];
uint exchange(uint i) {
   slots[fault == 1 ? i / 2 : i] = 1;
   if (i < 2 || fault != 2) barrier();
   return slots[fault == 3 ? i + 1 : fault == 2 ? i : 0];
}
"""
LAUNCH = Shader(
    "launch.task",
    COMMON
    + """
void main() {
   EmitMeshTasksEXT(exchange(gl_LocalInvocationIndex), 1, 1);
}
""",
)
BUILD = Shader(
    "build.mesh",
    COMMON
    + """
layout(triangles, max_vertices = 3, max_primitives = 1) out;
void main() {
   uint i = gl_LocalInvocationIndex;
   SetMeshOutputsEXT(3, 1);
   gl_MeshVerticesEXT[i].gl_Position = vec4(vec2(i == 1, i == 2) * 4 - 1, 0, exchange(i));
   gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("taskShader", words="all")
    fault = gpu.buffer("fault", [0])
    gpu.use(LAUNCH, BUILD, PAINT, bindings=[fault])
    for number in range(4):
        fault.write([number])
        gpu.draw_mesh(1)
        gpu.submit()
        if number == 0:
            gpu.pixels().expect([WHITE] * 16)
            gpu.expect.record("error", n=0)

    for stage in "task", "mesh":
        store = {"access": "store"}
        gpu.expect.error("shared-race", stage=stage, other=store, n=between(1, 2), **store)
        gpu.expect.error("barrier-divergence", stage=stage, message="only 2 of *'s 3 *")
        gpu.expect.warning(check="uninit-shared", stage=stage, offset=12, invocation=[2, 0, 0])
