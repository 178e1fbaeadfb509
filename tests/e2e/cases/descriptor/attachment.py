# SPDX-License-Identifier: MIT
"""A draw must not sample what it draws into, although its set may hold that."""

from harness import Array, Case, Shader
from harness.stock import COVER

# It writes nothing, so that the bad draw does no harm.
SAMPLE = Shader(
    "sample.frag",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) uniform sampler2D images[2];
layout(location = 0) out vec4 color;
void main() {
   color = texture(images[i], vec2(0.5));
   if (color.r == 0)
      discard;
}
""",
)


def test(case: Case) -> None:
    for render_pass in False, True:
        gpu = case.start()
        target, sampler = gpu.target(render_pass=render_pass), gpu.sampler()
        images = [image.combined(sampler) for image in (target.color, gpu.image("other"))]
        gpu.use(COVER, SAMPLE, bindings=[Array(images)])
        with gpu.one_pass():
            gpu.draw(push=[0])
            gpu.draw(push=[1])

        gpu.target(render_pass=render_pass)
        gpu.draw(push=[0])
        gpu.submit()
        gpu.expect.error(
            "descriptor-mismatch",
            at="images[i]",
            message="*is an attachment that the render pass writes",
            vuid="VUID-vkCmdDraw-None-09000",
            command_index=0,
        )
