# SPDX-License-Identifier: MIT
"""A derivative needs its whole quad, and so does a sample whose level of detail matters."""

from harness import Case, Shader
from harness.stock import COVER

BRANCH = Shader(
    "branch.frag",
    """
layout(push_constant) uniform Push { float edge; };
layout(binding = 0) uniform sampler2D levels;
layout(binding = 1) uniform sampler2D filters;
layout(binding = 2) uniform sampler2D plain;
layout(location = 0) out vec4 color;
void main() {
   vec2 uv = gl_FragCoord.xy * gl_FragCoord.yx / 16;
   vec4 sum = texture(levels, uv.yx);
   if (gl_FragCoord.x < edge) {
      sum += texture(levels, uv);
      sum += texture(filters, uv);
      sum += dFdx(uv.x);
      sum += texture(plain, uv) + textureLod(levels, uv, 1);
   }
   color = sum;
}
""",
)

DISCARD = Shader(
    "discard.frag",
    """
layout(binding = 0) uniform sampler2D levels;
layout(location = 0) out vec4 color;
void main() {
   if (gl_FragCoord.x < 1)
      demote;
   color = texture(levels, gl_FragCoord.xy / 4);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="derivative")
    gpu.target()
    single, nearest = gpu.image("single"), gpu.sampler(max_lod=8)
    levels = gpu.image("levels", side=4, levels=3).combined(nearest)
    filters = single.combined(gpu.sampler(magnify=1, max_lod=8))

    gpu.use(COVER, DISCARD, bindings=[levels])
    gpu.draw()
    gpu.use(COVER, BRANCH, bindings=[levels, filters, single.combined(nearest)])
    gpu.draw(push=[2.0])  # between two quads
    gpu.draw(push=[3.0])
    gpu.submit()
    for at in "texture(levels, uv);", "texture(filters", "dFdx":
        gpu.expect.warning(check="derivative", at=at, command_index=2)
