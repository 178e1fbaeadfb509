# SPDX-License-Identifier: MIT
"""A finding has the index into the block's outermost array, if the access is in one."""

from harness import ABSENT, Array, Case, Shader

MEMBERS = Shader(
    "members.comp",
    """
layout(push_constant) uniform Push { int at; };
layout(binding = 0) buffer Rows { uvec4 header; uvec2 rows[]; } tables[2];
layout(binding = 1) buffer Plain { uint first; uint second; };
void main() {
   tables[1].rows[at].y = 5;
   second = 6;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    rows, plain = gpu.buffer("rows", [0] * 8), gpu.buffer("plain", [0])
    gpu.use(MEMBERS, bindings=[Array([rows, rows]), plain])
    indices = 1, 2, 77, -3
    for index in indices:
        gpu.dispatch(push=[index & 0xFFFFFFFF])
    gpu.submit()

    for command, index in enumerate(indices):
        if command:
            gpu.expect.error("buffer-bounds", at="y = 5", index=index, command_index=command)
        gpu.expect.error("buffer-bounds", at="second = 6", index=ABSENT, command_index=command)
    gpu.expect.stderr("array index 2")
