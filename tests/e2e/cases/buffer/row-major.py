# SPDX-License-Identifier: MIT
"""A column of a row-major matrix is strided: its last element decides whether it fits."""

from harness import Case, Shader, floats

COLUMN = Shader(
    "column.comp",
    """
layout(push_constant) uniform Push { uint column; };
layout(binding = 0) buffer Out { vec4 columns[]; };
layout(binding = 1, row_major) buffer Pose { mat4 pose; };
void main() {
   vec4 picked = pose[column];
   columns[column - 1] = picked;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    columns, pose = gpu.buffer("columns", [9] * 8), gpu.buffer("pose", floats(16), size=56)
    gpu.use(COLUMN, bindings=[columns, pose])
    gpu.dispatch(push=[1])
    gpu.dispatch(push=[2])
    gpu.submit()

    for error in gpu.expect.error("buffer-bounds", at="pose[column]", limit=56, command_index=1):
        assert error["offset"] + error["size"] == 60
    columns.expect([1.0, 5.0, 9.0, 13.0])
    columns.expect([0], offset=28)
