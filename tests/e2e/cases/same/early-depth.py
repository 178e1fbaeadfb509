# SPDX-License-Identifier: MIT
"""Hidden fragments are not shaded, so they raise no error, and queries count as before."""

from harness import Case, Shader
from harness.stock import WHITE

LAYER = Shader(
    "layer.vert",
    """
layout(push_constant) uniform Push { float depth; };
void main() {
   gl_Position = vec4(vec2(gl_VertexIndex == 1, gl_VertexIndex == 2) * 4 - 1, depth, 1);
}
""",
)
# It writes no memory, so a driver tests depth first without being told to.
TINT = Shader(
    "tint.frag",
    """
layout(push_constant) uniform Push { float depth; uint tint; };
layout(binding = 0) readonly buffer Tints { vec4 tints[]; };
layout(location = 0) out vec4 color;
void main() {
   color = tints[tint];
}
""",
)


def test(case: Case) -> None:
    for words in None, "1":
        gpu = case.start(words=words)
        target = gpu.target(side=8)
        gpu.use(
            LAYER,
            TINT,
            bindings=[gpu.buffer("tints", [1.0] * 4 + [0.0] * 4, size=16)],
            depth_test=True,
        )
        with gpu.query() as samples, gpu.query("fragments") as shaded, gpu.one_pass():
            gpu.draw(push=[0.25, 0])
            gpu.draw(push=[0.5, 1])
        gpu.submit()

        samples.expect([64])
        case.expect_same("the fragments shaded", shaded.words())
        gpu.pixels().expect([WHITE] * 64)
        gpu.pixels(target.depth).expect([0.25] * 64)
