# SPDX-License-Identifier: MIT
"""A local array's last element is silent.  Past it, stores vanish and loads give zero."""

from harness import ABSENT, Case, Shader

LOCAL = Shader(
    "local.comp",
    """
layout(push_constant) uniform Push { int put, get, answer; };
layout(binding = 0) buffer Out { uint answers[][2]; };
void main() {
   uint stack[3] = uint[](10, 20, 30);
   stack[put] = 400;
   answers[answer][0] = stack[get];
   answers[answer][1] = stack[0] + stack[1] + stack[2];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 8)
    gpu.use(LOCAL, bindings=[answers])
    for answer, (put, get) in enumerate([(2, 2), (3, 0), (0, 3), (-1, -1)]):
        gpu.dispatch(push=[put, get, answer])
    gpu.submit()

    store = {"at": "stack[put]", "access": "store", "limit": 3, "variable": "stack"}
    load = {"at": "stack[get]", "access": "load", "limit": 3, "variable": "stack"}
    gpu.expect.error(
        "array-bounds", index=3, command_index=1, vuid="MESA-GPU-AV-array-bounds", **store
    )
    gpu.expect.error("array-bounds", index=3, command_index=2, set=ABSENT, **load)
    gpu.expect.error("array-bounds", index=-1, command_index=3, **store)
    gpu.expect.error("array-bounds", index=-1, command_index=3, **load)
    answers.expect([400, 430, 10, 60, 0, 450, 0, 60])
