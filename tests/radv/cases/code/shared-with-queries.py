# SPDX-License-Identifier: MIT
"""RADV lowers shared memory early in a shader with ray queries.  A bad store is still skipped."""

import re

from harness import Case, Shader

QUERY = Shader(
    "query.comp",
    """
layout(local_size_x = 32) in;
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uint hits[]; };
layout(binding = 1) uniform accelerationStructureEXT scene;
shared uint tile[37];
void main() {
   tile[i] = 0x5107;
   barrier();
   rayQueryEXT query;
   rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 9);
   hits[0] = rayQueryProceedEXT(query) ? tile[gl_LocalInvocationID.x] : 0;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("rayQuery", words="checks", env={"RADV_DEBUG": "cs,nir"})
    gpu.use(QUERY, bindings=[gpu.buffer("hits", [0]), gpu.scene("scene", built=False)])
    nir = gpu.instance.process.read("stderr").rpartition("\nshader:")[2]
    assert re.search(r"if %\d+ +// don't flatten \{[^}]*@store_shared \(%\d+ \(0x5107\)", nir)
