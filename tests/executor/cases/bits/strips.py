# SPDX-License-Identifier: MIT
"""With the feature off, random strips of a geometry shader give lavapipe's pixels.

On navi21, shader objects take the way through a copy shader.
"""

import random

from harness import Case, Shader, shim
from harness.stock import COVER

SEEDS, SIDE, VERTICES = 6, 16, 12

STRIPS = Shader(
    "strips.geom",
    f"""
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = {VERTICES}) out;
layout(binding = 0) readonly buffer In {{ vec4 corners[]; }};
layout(location = 0) flat out vec4 shade;
void main() {{
   for (int i = 0; i < {VERTICES}; i++) {{
      int n = (2 * gl_PrimitiveIDIn + gl_InvocationID) * {VERTICES} + i;
      gl_Position = vec4(corners[n].xyz, gl_in[0].gl_Position.w);
      shade = unpackUnorm4x8(n + 1);
      EmitVertex();
      if (corners[n].w > 0)
         EndPrimitive();
   }}
}}
""",
)
FLAT = Shader(
    "flat.frag",
    """
layout(location = 0) flat in vec4 shade;
layout(location = 0) out vec4 color;
void main() {
   color = vec4(shade.r, gl_FrontFacing, 0, 1);
}
""",
)


def corner(rng):
    """On a grid of quarter pixels, so that many edges go through a pixel's centre."""
    x, y = (rng.randint(-2 * SIDE, 2 * SIDE) / (2 * SIDE) for _ in "xy")
    return [x, y, 0.5, float(rng.random() < 0.3)]


def pixels_of(gpu, corners, form):
    gpu.target(SIDE)
    gpu.use(COVER, STRIPS, FLAT, bindings=[gpu.buffer("corners", corners)], form=form)
    gpu.draw(6)
    gpu.submit()
    return gpu.pixels().words()


def test(case: Case) -> None:
    features = "geometryShader", "shaderObject"
    executor = case.start(*features, words=None)
    lavapipe = case.start(*features, words=None, env=shim.deselect())

    for seed in range(SEEDS):
        rng = random.Random(seed)
        corners = [value for _ in range(4 * VERTICES) for value in corner(rng)]
        wanted = pixels_of(lavapipe, corners, "pipeline")
        assert len(set(wanted)) > 4
        case.expect_same(f"the pixels of seed {seed}", wanted)
        for form in "pipeline", "objects":
            case.expect_same(f"the pixels of seed {seed}", pixels_of(executor, corners, form))
