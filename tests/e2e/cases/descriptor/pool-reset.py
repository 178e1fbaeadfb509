# SPDX-License-Identifier: MIT
"""A set that takes another's place in a pool inherits none of its descriptors."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers, source = gpu.buffer("answers", [9] * 2), gpu.buffer("source", [4])
    table = gpu.set(answers, Array([source, source], partial=True))
    table.reallocate()
    table.write(0, answers)
    table.write(1, source, element=0)
    gpu.use(PICK, sets=[table])
    for which in range(2):
        gpu.dispatch(push=[which, 0, which])
    gpu.submit()

    gpu.expect.error("descriptor-invalid", index=1, command_index=1)
    answers.expect([4, 0])
