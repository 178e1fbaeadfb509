# SPDX-License-Identifier: MIT
"""Helpers and discarded fragments hit no line, and the fragments beside them still do."""

from harness import Case, Shader
from harness.stock import COVER

SOURCE = """
layout(location = 0) out vec4 color;
void main() {
   vec2 at = sin(gl_FragCoord.xy); // before
   if (int(gl_FragCoord.x) % 2 == 0)
      LEAVE;
   color = vec4(cos(at), dFdy(at)); // after
}
"""


def test(case: Case) -> None:
    for leave in "discard", "demote":
        for words in None, "lines":
            gpu = case.start(words=words)
            gpu.target(side=5)
            gpu.use(COVER, Shader("stripes.frag", SOURCE.replace("LEAVE", leave)))
            gpu.draw()
            gpu.submit()
            case.expect_same(leave, gpu.pixels().words())
            gpu.exit()

        gpu.expect.record("line", stage="vertex", at="gl_Position", hits=3)
        gpu.expect.record("line", stage="fragment", at="// before", hits=25)
        gpu.expect.record("line", stage="fragment", at="// after", hits=10)
