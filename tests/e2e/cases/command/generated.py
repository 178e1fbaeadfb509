# SPDX-License-Identifier: MIT
"""Generated commands are checked with the bound pipeline, and run safely with one they bind."""

from harness import Case, Shader, Skip
from harness.stock import COVER, PAINT, WHITE

_INDIRECT_BINDABLE = 1 << 38
_VERTEX_AND_FRAGMENT = 0x11

LOOK_UP = Shader(
    "look-up.frag",
    """
layout(binding = 0) readonly buffer Palette { vec4 colors[]; };
layout(location = 0) out vec4 color;
void main() {
   color = colors[1];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("deviceGeneratedCommands", "graphicsPipelineLibrary")
    gpu.use(COVER, LOOK_UP, bindings=[gpu.buffer("short", [1.0] * 4)])
    gpu.draw_generated()
    gpu.submit()
    gpu.expect.error("buffer-bounds", at="colors[1]", command="vkCmdExecuteGeneratedCommandsEXT")

    if ~gpu.limits["supportedIndirectCommandsShaderStagesPipelineBinding"] & _VERTEX_AND_FRAGMENT:
        raise Skip("generated commands cannot bind a graphics pipeline")

    # The libraries do not say what they are for, and the first pipeline uses no set.
    table = gpu.set(gpu.buffer("palette", [1.0] * 8))
    first, second = (
        gpu.pipeline(COVER, shader, sets=[table], form="libraries", link_flags=_INDIRECT_BINDABLE)
        for shader in (PAINT, LOOK_UP)
    )
    gpu.bind(first)
    gpu.draw_generated(second)
    gpu.submit()
    gpu.expect.warning(message="*device-generated commands*libraries*")
    gpu.pixels().expect([WHITE] * 16)
