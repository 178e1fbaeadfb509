# SPDX-License-Identifier: MIT
"""A fault before a discard, demote or return is kept, and one after it never happens."""

from harness import Case, Shader
from harness.stock import COVER, PAINT, WHITE

SOURCE = """
layout(binding = 0) readonly buffer Data { float values[]; };
layout(location = 0) out vec4 color;
void main() {
   uint x = uint(gl_FragCoord.x);
   color = vec4(values[x == 0 ? 1 : 0]);
   if (x == 0) {
      LEAVE;
   }
   color += values[x == 0 ? 2 : 0];
   color += values[x == 1 ? 3 : 0];
}
"""


def test(case: Case) -> None:
    # "discard" is OpKill before SPIR-V 1.6, and OpTerminateInvocation from then on.
    for leave, target, first_pixel in [
        ("discard", "vulkan1.1", WHITE),
        ("discard", "vulkan1.3", WHITE),
        ("demote", "vulkan1.3", WHITE),
        ("return", "vulkan1.3", 0),
    ]:
        gpu = case.start()
        shader = Shader("leave.frag", SOURCE.replace("LEAVE", leave), target=target)
        for fragment, bindings in (PAINT, []), (shader, [gpu.buffer("data", [0.1] * 4, size=4)]):
            gpu.use(COVER, fragment, bindings=bindings)
            gpu.draw()
        gpu.submit()

        gpu.expect.error("buffer-bounds", at="? 1 : 0", offset=4, invocation=[0], count=4)
        gpu.expect.error("buffer-bounds", at="? 3 : 0", offset=12, invocation=[1], count=4)
        gpu.pixels().expect([first_pixel, 0x33333333])
