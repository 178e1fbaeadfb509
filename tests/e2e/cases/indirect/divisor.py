# SPDX-License-Identifier: MIT
"""Some devices allow no firstInstance with a divisor, unless the older extension is enabled."""

from harness import Case, Input, Shader
from harness.stock import PAINT

SHIFTED = Shader(
    "shifted.vert",
    """
layout(location = 0) in vec4 shift;
void main() {
   gl_Position = shift;
}
""",
)


def test(case: Case) -> None:
    for extension in "divisorKHR", "vertexAttributeInstanceRateDivisor":
        gpu = case.start(extension, "shaderObject")
        restricted = extension == "divisorKHR" and not gpu.limits["supportsNonZeroFirstInstance"]
        shifts, indices = gpu.buffer("shifts", [0] * 8), gpu.buffer("indices", [0, 1, 2])
        plain = gpu.buffer("plain", [3, 1, 0, 0] + [3, 1, 0, 1])
        indexed = gpu.buffer("indexed", [3, 1, 0, 0, 0] + [3, 1, 0, 0, 1])

        for form, rule in ("pipeline", "pNext-09461"), ("objects", "None-09462"):
            for divisor in 1, 2:
                gpu.use(
                    SHIFTED, PAINT, inputs=[Input(per_instance=True, divisor=divisor)], form=form
                )
                gpu.vertices(shifts)
                gpu.indices(indices)
                gpu.draw_indirect(plain, draws=2)
                gpu.draw_indirect(indexed, draws=2, kind="indexed")
            gpu.submit()

            for index, structure in (2, "Draw"), (3, "DrawIndexed"):
                gpu.expect.error(
                    "indirect-args",
                    n=int(restricted),
                    vuid=f"VUID-Vk{structure}IndirectCommand-{rule}",
                    message="in draw 1, *",
                    command_index=index,
                    count=1,
                )
