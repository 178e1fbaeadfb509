# SPDX-License-Identifier: MIT
"""Each shader of a trace has its own time and prints, also where two share a stage."""

from harness import Case, Shader, at_least

CAMERA = Shader(
    "camera.rgen",
    """
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadEXT uint unused;
layout(location = 1) callableDataEXT uint data;
void main() {
   uint ray = gl_LaunchIDEXT.x;
   float x = ray < 1 ? 0 : ray < 3 ? 10 : 20;
   traceRayEXT(scene, 0, 0xff, 0, 0, 0, vec3(x, 0, 0), 0, vec3(0, 0, 1), 9, 0);
   if (ray >= 2)
      executeCallableEXT(0, 1);
   debugPrintfEXT("camera %u", ray);
}
""",
)


def printing(name: str, rest: str = "") -> Shader:
    text = f'debugPrintfEXT("{name.split(".")[0]} %u", gl_LaunchIDEXT.x);'
    return Shader(name, f"void main() {{ {text} {rest} }}")


REPORT_TWICE = "reportIntersectionEXT(2.75, 0); reportIntersectionEXT(2.5, 0);"

# Each shader's stage, and the rays that run it.
SHADERS = {
    CAMERA: ("raygen", range(6)),
    printing("triangle.rchit"): ("closest_hit", [0]),
    printing("box.rchit"): ("closest_hit", [1, 2]),
    printing("shape.rint", REPORT_TWICE): ("intersection", [1, 2]),
    printing("sky.rmiss"): ("miss", [3, 4, 5]),
    printing("light.rcall"): ("callable", [2, 3, 4, 5]),
}


def test(case: Case) -> None:
    gpu = case.start("rayTracingPipeline")
    gpu.use(*SHADERS, bindings=[gpu.scene("scene")])
    gpu.trace(6)
    gpu.submit()
    gpu.exit()

    for shader, (stage, rays) in SHADERS.items():
        name = shader.name.split(".")[0]
        prints = [
            record
            for ray in rays
            for record in gpu.expect.printf(
                f"{name} {ray}", at=f'"{name} ', stage=stage, invocation=[ray, 0, 0]
            )
        ]
        for record in prints[:1]:
            gpu.expect.time(
                shader=record["shader"],
                stage=stage,
                draws=1,
                invocations=len(rays),
                cycles=at_least(1),
            )
    gpu.expect.time(n=len(SHADERS))
