# SPDX-License-Identifier: MIT
"""A local matrix is an array of columns."""

from harness import Case, Shader

COLUMNS = Shader(
    "columns.comp",
    """
layout(push_constant) uniform Push { uint column; };
layout(binding = 0) buffer Out { float answers[]; };
void main() {
   mat3x2 basis = mat3x2(1, 2, 3, 4, 5, column + 4);
   answers[column - 2] = basis[column].y;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9, 9])
    gpu.use(COLUMNS, bindings=[answers])
    gpu.dispatch(push=[2])
    gpu.dispatch(push=[3])
    gpu.submit()

    gpu.expect.error("array-bounds", at="basis[column]", index=3, limit=3)
    answers.expect([6.0, 0])
