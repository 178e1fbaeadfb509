# SPDX-License-Identifier: MIT
"""A fault written through a draw's record is reported with that draw, stage and line."""

from harness import Case, Shader
from harness.shim import FRAGMENT, Card
from harness.stock import COVER

SHADE = Shader(
    "shade.frag",
    """
layout(binding = 0) readonly buffer Palette { vec4 colors[]; };
layout(location = 0) out vec4 color;
void main() {
   color = colors[uint(gl_FragCoord.x)];
}
""",
)


def test(case: Case) -> None:
    card = Card(case)
    gpu = card.gpu
    gpu.use(COVER, SHADE, bindings=[gpu.buffer("palette", [0.0] * 8)], name="shading")
    gpu.draw()
    with gpu.label("second"):
        gpu.draw()
    cb = gpu.finish()

    card.plant_fault(card.launches(cb)[1].record, FRAGMENT, [48, 0, 32], count=4)
    gpu.submit(cb)
    gpu.expect.error(
        "buffer-bounds",
        at="colors[uint",
        stage="fragment",
        offset=48,
        size=16,
        limit=32,
        count=4,
        invocation=[1, 2],
        resource={"name": "palette"},
        command="vkCmdDraw",
        command_index=1,
        labels=["second"],
    )
