# SPDX-License-Identifier: MIT
"""A vertex shader's error names the vertex index, counted from the draw's first."""

from harness import Case, Shader
from harness.stock import CORNERS, PAINT, WHITE

SKIN = Shader(
    "skin.vert",
    """
layout(binding = 0) readonly buffer Joints { vec4 joints[]; };
void main() {
   gl_Position = joints[gl_VertexIndex];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(SKIN, PAINT, bindings=[gpu.buffer("joints", CORNERS)])
    gpu.draw()
    gpu.draw(first=1)
    gpu.submit()

    gpu.expect.error(
        "buffer-bounds",
        at="joints[gl_",
        stage="vertex",
        vuid="VUID-vkCmdDraw-storageBuffers-06936",
        offset=48,
        invocation=[3],
        command="vkCmdDraw",
        command_index=1,
    )
    gpu.pixels().expect([WHITE] * 16)
