# SPDX-License-Identifier: MIT
"""Each invalid argument of a ray query is reported under its rule, and the ray hits nothing."""

import math

from harness import Case, Shader

QUERY = Shader(
    "query.comp",
    """
layout(push_constant) uniform Push { float x, dz, near, far; uint flags, answer; };
layout(binding = 0) buffer Out { uint hits[]; };
layout(binding = 1) uniform accelerationStructureEXT scene;
void main() {
   rayQueryEXT query;
   rayQueryInitializeEXT(query, scene, flags, 0xff, vec3(x, 0, 0), near, vec3(0, 0, dz), far);
   hits[answer] = rayQueryProceedEXT(query) ? 1 : 0;
}
""",
)
OPAQUE, NOT_OPAQUE, CULL_BACK, CULL_FRONT, NO_TRIANGLES, NO_BOXES = 1, 2, 16, 32, 256, 512

# The origin's x, the direction's z, tMin, tMax and the flags.
GOOD = [(0.0, 1.0, -0.0, math.inf, NOT_OPAQUE | NO_BOXES), (3.4e38, 1.0, 1.0, 1.0, 0)]
BAD = [
    ("06348", (math.inf, 1.0, 0.0, 9.0, 0)),
    ("06348", (0.0, -math.inf, 0.0, 9.0, 0)),
    ("06349", (0.0, 1.0, -0.001, 9.0, 0)),
    ("06350", (0.0, 1.0, 1.001, 1.0, 0)),
    ("06351", (0.0, 1.0, 0.0, math.nan, 0)),
    ("06351", (math.nan, 1.0, 0.0, 9.0, 0)),
    ("06351", (0.0, -math.nan, 0.0, 9.0, 0)),
    ("06889", (0.0, 1.0, 0.0, 9.0, NO_TRIANGLES | NO_BOXES)),
    ("06890", (0.0, 1.0, 0.0, 9.0, CULL_BACK | CULL_FRONT)),
    ("06891", (0.0, 1.0, 0.0, 9.0, OPAQUE | NOT_OPAQUE)),
]


def test(case: Case) -> None:
    gpu = case.start("rayQuery")
    hits = gpu.buffer("hits", [9] * (len(BAD) + len(GOOD)))
    gpu.use(QUERY, bindings=[hits, gpu.scene("scene")])
    for answer, ray in enumerate([ray for _, ray in BAD] + GOOD):
        gpu.dispatch(push=[*ray, answer])
    gpu.submit()

    for command, (rule, _) in enumerate(BAD):
        gpu.expect.error(
            "ray-args",
            at="rayQueryInitializeEXT",
            vuid=f"VUID-RuntimeSpirv-OpRayQueryInitializeKHR-{rule}",
            command_index=command,
        )
    gpu.expect.error("ray-args", message="the ray's origin (inf, 0, 0) is not finite")
    hits.expect([0] * len(BAD) + [1, 0])
