# SPDX-License-Identifier: MIT
"""All six ray tracing stages are checked and timed, also when they end by ignoring a hit."""

from harness import Case, Shader, at_least

DATA = """
layout(binding = 0) buffer Out { uint seen[]; };
layout(binding = 1) readonly buffer In { uint extras[]; };
"""
SHADERS = {
    "raygen": Shader(
        "camera.rgen",
        DATA
        + """
layout(binding = 2) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadEXT uint result;
layout(location = 1) callableDataEXT uint bonus;
void main() {
   uint ray = gl_LaunchIDEXT.x, extra = extras[1];
   traceRayEXT(scene, 0, 0xff, 0, 0, 0, vec3(10 * ray, 0, 0), 0, vec3(0, 0, 1), 9, 0);
   executeCallableEXT(0, 1);
   seen[ray] = result + bonus + extra;
}
""",
    ),
    "any_hit": Shader(
        "glass.rahit",
        DATA
        + """
void main() {
   if (extras[2] == 0)
      ignoreIntersectionEXT;
}
""",
    ),
    "miss": Shader(
        "sky.rmiss",
        DATA
        + """
layout(location = 0) rayPayloadInEXT uint result;
void main() { result = 1 + extras[3]; }
""",
    ),
    "intersection": Shader(
        "box.rint",
        DATA
        + """
void main() { reportIntersectionEXT(2.5, extras[4]); }
""",
    ),
    "closest_hit": Shader(
        "solid.rchit",
        DATA
        + """
layout(location = 0) rayPayloadInEXT uint result;
void main() { result = 2 + gl_HitKindEXT + extras[5]; }
""",
    ),
    "callable": Shader(
        "bonus.rcall",
        DATA
        + """
layout(location = 1) callableDataInEXT uint bonus;
void main() { bonus = 10 + extras[6]; }
""",
    ),
}


def test(case: Case) -> None:
    gpu = case.start("rayTracingPipeline")
    seen, extras = gpu.buffer("seen", [9, 9]), gpu.buffer("extras", [100] * 8, size=4)
    gpu.use(*SHADERS.values(), bindings=[seen, extras, gpu.scene("scene")])
    gpu.trace(2)
    gpu.submit()
    seen.expect([11, 12])
    gpu.exit()

    for index, stage in enumerate(SHADERS, 1):
        gpu.expect.error(
            "buffer-bounds",
            at=f"extras[{index}]",
            stage=stage,
            offset=4 * index,
            command="vkCmdTraceRaysKHR",
        )
        gpu.expect.time(
            stage=stage, draws=1, invocations=2 if stage in ("raygen", "callable") else at_least(1)
        )
    gpu.expect.time(n=len(SHADERS))
