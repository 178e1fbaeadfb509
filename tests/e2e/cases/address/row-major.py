# SPDX-License-Identifier: MIT
"""A row-major matrix's column starts on any scalar, whatever alignment glslang declares for it."""

from harness import Case, Shader

COLUMN = Shader(
    "column.comp",
    """
layout(buffer_reference, buffer_reference_align = 16) buffer Data {
   layout(row_major) mat2 matrix;
   vec2 column;
};
layout(push_constant) uniform Push { Data data; };
void main() {
   data.column = data.matrix[1];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [1.0, 2.0, 3.0, 4.0, 0.0, 0.0])
    gpu.use(COLUMN)
    gpu.dispatch(push=[data.address()])
    gpu.submit()
    data.expect([1.0, 2.0, 3.0, 4.0, 2.0, 4.0])
