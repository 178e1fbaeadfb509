# SPDX-License-Identifier: MIT
"""A structure that is unbuilt, destroyed, unwritten or past the array is never traversed."""

from harness import Array, Case, Shader

QUERY = Shader(
    "query.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uint hits[]; };
layout(binding = 1) uniform accelerationStructureEXT scenes[];
void main() {
   rayQueryEXT query;
   rayQueryInitializeEXT(query, scenes[i], 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 9);
   hits[i] = rayQueryProceedEXT(query) ? 1 : 0;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("rayQuery")
    hits = gpu.buffer("hits", [9] * 5)
    scenes = [gpu.scene("good"), gpu.scene("unbuilt", built=False), gpu.scene("destroyed")]
    gpu.use(QUERY, bindings=[hits, Array([*scenes, None], partial=True)])
    scenes[2].destroy()
    for index in range(5):
        gpu.dispatch(push=[index])
    gpu.submit()

    gpu.expect.error("ray-args", vuid="*-OpRayQueryInitializeKHR-06352", command_index=1)
    gpu.expect.error("descriptor-invalid", resource={"name": "destroyed"}, command_index=2)
    gpu.expect.error("descriptor-invalid", index=3, command_index=3)
    gpu.expect.error("descriptor-index", index=4, limit=4, command_index=4)
    hits.expect([1, 0, 0, 0, 0])
