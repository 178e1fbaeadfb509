# SPDX-License-Identifier: MIT
"""A negative index into an array is an error even where it lands inside the buffer."""

from harness import Case, Shader

BACK = Shader(
    "back.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) buffer Row { uint cells[]; };
layout(push_constant) uniform Push { Row row; int i; };
void main() {
   row.cells[i] = 5;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 4)
    gpu.use(BACK)
    for index in 0, -1:
        gpu.dispatch(push=[data.address(8), index])
    gpu.submit()

    gpu.expect.error(
        "address-bounds",
        at="row.cells[i]",
        message="*has a negative index",
        address=data.address(4),
        command_index=1,
    )
    data.expect([0, 0, 5, 0])
