# SPDX-License-Identifier: MIT
"""Linked libraries report from both stages, optimized or not, and with layouts of their own."""

from itertools import product

from harness import Case, Shader
from harness.stock import WHITE

DATA = "layout(binding = 0) readonly buffer Data { float values[]; };"
VERTEX = Shader(
    "linked.vert",
    DATA
    + """
void main() {
   gl_Position = vec4(vec2(gl_VertexIndex == 1, gl_VertexIndex == 2) * 4 - 1, values[1], 1);
}
""",
)
FRAGMENT = Shader(
    "linked.frag",
    DATA
    + """
layout(location = 0) out vec4 color;
void main() {
   color = vec4(values[0] - values[2]);
}
""",
)


def test(case: Case) -> None:
    for form, independent in product(["libraries", "optimized libraries"], [False, True]):
        gpu = case.start("graphicsPipelineLibrary")
        gpu.use(
            VERTEX,
            FRAGMENT,
            bindings=[gpu.buffer("data", [1.0, 5.0, 5.0], size=4)],
            form=form,
            independent=independent,
            name="linked",
        )
        gpu.draw()
        gpu.submit()
        gpu.pixels().expect([WHITE] * 16)
        gpu.exit()

        gpu.expect.error("buffer-bounds", at="values[1]", stage="vertex", pipeline="linked")
        gpu.expect.error("buffer-bounds", at="values[2]", stage="fragment", pipeline="linked")
        gpu.expect.time(stage="vertex", invocations=3)
        gpu.expect.time(stage="fragment", invocations=16)
