# SPDX-License-Identifier: MIT
"""Helpers do no work that counts, and a fragment's counts last until it is discarded."""

from harness import Case, Shader
from harness.stock import COVER

SOURCE = """
layout(location = 0) out vec4 color;
layout(binding = 0) buffer Data { uint before, after; };
void main() {
   atomicAdd(before, 1); // before
   LEAVE;
   atomicAdd(after, 1);
   color = dFdx(gl_FragCoord);
}
"""
STAYING = {
    "if (int(gl_FragCoord.x) < 2) discard": 15,
    "if (int(gl_FragCoord.x) < 2) demote": 15,
    "for (int i = 0; i < gl_FragCoord.x; i++) if (i == 3) discard": 15,
    "discard": 0,
}


def test(case: Case) -> None:
    for leave, staying in STAYING.items():
        gpu = case.start(words="counts")
        gpu.target(side=5)
        data = gpu.buffer("data", [0, 0])
        gpu.use(COVER, Shader("leaves.frag", SOURCE.replace("LEAVE", leave)), bindings=[data])
        gpu.draw()
        gpu.submit()
        data.expect([25, staying])
        gpu.exit()

        gpu.expect.time(stage="fragment", invocations=25, atomics=25 + staying)
        for line in gpu.expect.record("line", at="// before", hits=25):
            assert 0 < line["lanes"] < 1
