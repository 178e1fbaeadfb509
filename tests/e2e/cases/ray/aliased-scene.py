# SPDX-License-Identifier: MIT
"""A structure that is built through one handle is valid through any other, then or later."""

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
    hits = gpu.buffer("hits", [9] * 3)
    filled, unbuilt = gpu.scene("filled", built=False), gpu.scene("unbuilt", built=False)
    table = gpu.set(hits, Array([filled.alias(), None, unbuilt.alias()]))
    gpu.copy_scene(filled, gpu.scene("original"))
    late = filled.alias()
    filled.destroy()
    table.write(1, late, element=1)

    gpu.use(QUERY, sets=[table])
    for index in range(3):
        gpu.dispatch(push=[index])
    gpu.submit()

    gpu.expect.error("ray-args", index=2, command_index=2)
    hits.expect([1, 1, 0])
