# SPDX-License-Identifier: MIT
"""Instance data is held to its buffer, through firstInstance and a divisor."""

from harness import Case, Input, Shader
from harness.stock import CORNERS, PAINT

SHIFTED = Shader(
    "shifted.vert",
    """
layout(location = 0) in vec4 corner;
layout(location = 1) in vec4 shift;
void main() {
   gl_Position = corner + shift;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("vertexAttributeInstanceRateDivisor")
    corners, shifts = gpu.buffer("corners", CORNERS), gpu.buffer("shifts", [0] * 16, size=32)
    # The divisor, firstInstance, and how many instances the two elements then last for.
    for divisor, first, instances in (1, 0, 2), (1, 1, 1), (3, 0, 6), (3, 1, 3):
        name = f"divisor {divisor} from {first}"
        gpu.use(
            SHIFTED, PAINT, inputs=[Input(), Input(per_instance=True, divisor=divisor)], name=name
        )
        gpu.vertices(corners)
        gpu.vertices(shifts, binding=1)
        gpu.draw(instances=instances, first_instance=first)
        gpu.draw(instances=instances + 1, first_instance=first)
        gpu.submit()
        gpu.expect.error("vertex-bounds", pipeline=name, command_index=1)
