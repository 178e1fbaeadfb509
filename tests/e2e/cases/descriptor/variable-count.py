# SPDX-License-Identifier: MIT
"""Sets with one layout may have different counts, and each is held to its own."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers, source = gpu.buffer("answers", [9] * 3), gpu.buffer("source", [4])
    sets = {n: gpu.set(answers, Array([source] * n, count=200, variable=True)) for n in (5, 100)}
    gpu.use(PICK, sets=[sets[5]])
    gpu.dispatch(push=[4, 0, 0])
    gpu.dispatch(push=[5, 0, 1])
    gpu.bind_sets(sets[100])
    gpu.dispatch(push=[99, 0, 2])
    gpu.submit()

    gpu.expect.error("descriptor-index", index=5, limit=5, command_index=1)
    answers.expect([4, 0, 4])
