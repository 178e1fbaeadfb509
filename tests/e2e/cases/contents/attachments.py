# SPDX-License-Identifier: MIT
"""A pass writes its attachments, and loses those that it does not store."""

from harness import Case, Shader, transfers
from harness.stock import COVER

WHITE = Shader(
    "white.frag", "layout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }"
)
SHOW = Shader(
    "show.frag",
    """
layout(binding = 0) uniform sampler2D source;
layout(location = 0) out vec4 color;
void main() {
   color = texture(source, gl_FragCoord.xy / 4);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="uninit-memory")
    for render_pass in False, True:
        for discards in False, True:
            first = gpu.target(render_pass=render_pass, discards=discards)
            first.color.rename(f"first {render_pass}")
            transfers.image_barrier(gpu, first.color, discard=True)
            gpu.use(COVER, WHITE)
            gpu.draw()

            gpu.target()
            gpu.use(COVER, SHOW, bindings=[first.color.combined(gpu.sampler())])
            gpu.draw()
            gpu.submit()
            gpu.expect.warning(
                check="uninit-memory",
                message="sample * VK_ATTACHMENT_STORE_OP_DONT_CARE has discarded, *",
                resource={"name": f"first {render_pass}"},
                n=int(discards),
            )
