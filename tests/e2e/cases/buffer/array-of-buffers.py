# SPDX-License-Identifier: MIT
"""Each element of a binding has its own range."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 3)
    short, long = gpu.buffer("short", [1] * 8, size=8), gpu.buffer("long", [2] * 8)
    gpu.use(PICK, bindings=[answers, Array([long, short, long])])
    for which in range(3):
        gpu.dispatch(push=[which, 2, which])
    gpu.submit()

    gpu.expect.error(
        "buffer-bounds", binding=1, offset=8, limit=8, resource={"name": "short"}, command_index=1
    )
    answers.expect([2, 0, 2])
