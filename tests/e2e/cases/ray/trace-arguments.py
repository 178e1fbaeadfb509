# SPDX-License-Identifier: MIT
"""Each invalid argument of a trace is reported under its rule, and the ray hits nothing."""

import math

from harness import Case, Shader

TRACE = Shader(
    "trace.rgen",
    """
layout(push_constant) uniform Push { float x, near, far; uint flags, answer; };
layout(binding = 0) buffer Out { uint hits[]; };
layout(binding = 1) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadEXT uint hit;
void main() {
   hit = 0;
   traceRayEXT(scene, flags, 0xff, 0, 0, 0, vec3(x, 0, 0), near, vec3(0, 0, 1), far, 0);
   hits[answer] = hit;
}
""",
)
HIT = Shader(
    "hit.rchit",
    """
layout(location = 0) rayPayloadInEXT uint hit;
void main() { hit = 1; }
""",
)
MISS = Shader("miss.rmiss", "void main() {}")
OPAQUE, CULL_OPAQUE, CULL_BACK, NO_TRIANGLES, NO_BOXES = 1, 64, 16, 256, 512
PIPELINE_SKIPS_TRIANGLES, PIPELINE_SKIPS_BOXES = 0x1000, 0x2000

# The origin's x, tMin, tMax and the flags.
BAD = {
    "06355": (-math.inf, 0.0, 9.0, 0),
    "06356": (0.0, -1.0, 9.0, 0),
    "06357": (0.0, 9.0, 8.0, 0),
    "06358": (0.0, math.nan, 9.0, 0),
    "06552": (0.0, 0.0, 9.0, NO_TRIANGLES | NO_BOXES),
    "06892": (0.0, 0.0, 9.0, NO_TRIANGLES | CULL_BACK),
    "06893": (0.0, 0.0, 9.0, OPAQUE | CULL_OPAQUE),
}


def test(case: Case) -> None:
    gpu = case.start("rayTracingPipeline", "rayTraversalPrimitiveCulling")
    hits = gpu.buffer("hits", [9] * (len(BAD) + 3))
    sets = [gpu.set(hits, gpu.scene("scene"))]
    gpu.use(TRACE, HIT, MISS, sets=sets)
    for answer, ray in enumerate([*BAD.values(), (0.0, 0.0, 9.0, OPAQUE)]):
        gpu.trace(push=[*ray, answer])
    gpu.use(TRACE, HIT, MISS, sets=sets, flags=PIPELINE_SKIPS_BOXES, name="no boxes")
    gpu.trace(push=[0.0, 0.0, 9.0, NO_TRIANGLES, len(BAD) + 1])
    gpu.trace(push=[0.0, 0.0, 9.0, NO_BOXES, len(BAD) + 2])
    gpu.use(TRACE, HIT, MISS, sets=sets, flags=PIPELINE_SKIPS_TRIANGLES, name="no triangles")
    gpu.trace(push=[0.0, 0.0, 9.0, NO_BOXES, len(BAD) + 1])
    gpu.submit()

    for command, rule in enumerate(BAD):
        gpu.expect.error(
            "ray-args",
            at="traceRayEXT",
            stage="raygen",
            vuid=f"VUID-RuntimeSpirv-OpTraceRayKHR-{rule}",
            command_index=command,
        )
    gpu.expect.error("ray-args", pipeline="no boxes", vuid="VUID-RuntimeSpirv-OpTraceRayKHR-06553")
    gpu.expect.error("ray-args", pipeline="no triangles", vuid="*-OpTraceRayKHR-06554")
    hits.expect([0] * len(BAD) + [1, 0, 1])
