# SPDX-License-Identifier: MIT
"""Generated draws are checked with the bound pipeline, and with the libraries of one they bind."""

from harness import Case, Shader, Skip
from harness.stock import COVER, PAINT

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
    sequence = gpu.buffer("sequence", [1, 3, 1, 0, 0])
    gpu.generate(sequence)
    gpu.submit()
    gpu.expect.error("buffer-bounds", at="colors[1]", command="vkCmdExecuteGeneratedCommandsEXT")

    if ~gpu.limits["supportedIndirectCommandsShaderStagesPipelineBinding"] & _VERTEX_AND_FRAGMENT:
        raise Skip("generated commands cannot bind a graphics pipeline")

    # The libraries do not say what they are for, and the first pipeline uses no set.
    table = gpu.set(gpu.buffer("palette", [1.0] * 4))
    first, second = (
        gpu.pipeline(COVER, shader, sets=[table], form="libraries", link_flags=_INDIRECT_BINDABLE)
        for shader in (PAINT, LOOK_UP)
    )
    second.objects[0].rename("second")
    pipelines = first.execution_set(2)
    second.join(pipelines, 1)
    gpu.bind(first)
    gpu.generate(sequence, 1, pipelines)
    gpu.submit()
    gpu.expect.error("buffer-bounds", resource={"name": "palette"}, pipeline="second")
