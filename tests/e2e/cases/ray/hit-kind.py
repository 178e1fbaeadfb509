# SPDX-License-Identifier: MIT
"""An intersection shader may report hit kinds up to 127."""

from harness import Case, Shader

TRACE = Shader(
    "trace.rgen",
    """
layout(binding = 0) buffer Out { uint kinds[]; };
layout(binding = 1) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadEXT uint kind;
void main() {
   kind = 0;
   traceRayEXT(scene, 0, 0xff, 0, 0, 0, vec3(10, 0, 0), 0, vec3(0, 0, 1), 9, 0);
   kinds[gl_LaunchIDEXT.x] = kind;
}
""",
)
BOX = Shader("box.rint", "void main() { reportIntersectionEXT(2.5, 127 + gl_LaunchIDEXT.x); }")
HIT = Shader(
    "hit.rchit",
    """
layout(location = 0) rayPayloadInEXT uint kind;
void main() { kind = gl_HitKindEXT; }
""",
)
MISS = Shader("miss.rmiss", "void main() {}")


def test(case: Case) -> None:
    gpu = case.start("rayTracingPipeline")
    kinds = gpu.buffer("kinds", [9, 9])
    gpu.use(TRACE, BOX, HIT, MISS, bindings=[kinds, gpu.scene("scene")])
    gpu.trace(2)
    gpu.submit()

    gpu.expect.error(
        "ray-args",
        at="reportIntersectionEXT",
        stage="intersection",
        vuid="VUID-RuntimeSpirv-OpReportIntersectionKHR-06998",
        invocation=[1, 0, 0],
    )
    kinds.expect([127])
