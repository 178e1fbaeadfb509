# SPDX-License-Identifier: MIT
"""A null structure is valid, and so is one that is copied into after its descriptor is written."""

from harness import Array, Case, Descriptor, Shader, Type

QUERY = Shader(
    "query.comp",
    """
layout(local_size_x = 2) in;
layout(binding = 0) buffer Out { uint hits[]; };
layout(binding = 1) uniform accelerationStructureEXT scenes[];
void main() {
   uint i = gl_LocalInvocationIndex;
   rayQueryEXT query;
   rayQueryInitializeEXT(query, scenes[nonuniformEXT(i)], 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 9);
   hits[i] = rayQueryProceedEXT(query) ? 1 : 0;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("rayQuery", "nullDescriptor")
    hits, copy = gpu.buffer("hits", [9, 9]), gpu.scene("copy", built=False)
    sets = [gpu.set(hits, Array([Descriptor(Type.SCENE), copy]))]
    gpu.use(QUERY, sets=sets)
    gpu.dispatch()
    gpu.submit()
    gpu.expect.error(
        "ray-args",
        message="*descriptor 1 of scenes, which is not a built top-level acceleration structure",
        resource={"name": "copy"},
        invocation=[1],
        count=1,
    )
    hits.expect([0, 0])

    gpu.copy_scene(copy, gpu.scene("original"))
    gpu.use(QUERY, sets=sets)
    gpu.dispatch()
    gpu.submit()
    hits.expect([0, 1])
