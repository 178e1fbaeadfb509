# SPDX-License-Identifier: MIT
"""Vertices and fragments print, up to a discard.  Helpers do not."""

from harness import Case, Shader
from harness.stock import WHITE

VERTEX = Shader(
    "talk.vert",
    """
void main() {
   debugPrintfEXT("vertex %d", gl_VertexIndex);
   gl_Position = vec4(vec2(gl_VertexIndex == 1, gl_VertexIndex == 2) * 4 - 1, 0, 1);
}
""",
)
FRAGMENT = Shader(
    "talk.frag",
    """
layout(location = 0) out vec4 color;
void main() {
   debugPrintfEXT("slope %.0f", dFdx(gl_FragCoord.x));
   if (gl_FragCoord.x + gl_FragCoord.y < 5)
      discard;
   debugPrintfEXT("kept");
   color = vec4(1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.target(side=3)
    gpu.use(VERTEX, FRAGMENT)
    gpu.draw()
    gpu.submit()

    for vertex in range(3):
        gpu.expect.printf(f"vertex {vertex}", at='"vertex', stage="vertex", invocation=[vertex])
    gpu.expect.printf("slope 1", at='"slope', stage="fragment", n=9)
    gpu.expect.printf("kept", invocation=[2, 2])
    gpu.pixels().expect([0] * 8 + [WHITE])
