# SPDX-License-Identifier: MIT
"""An array of 20,000 descriptors is tracked to its last element."""

from harness import Array, Case
from harness.stock import PICK

COUNT = 20_000


def test(case: Case) -> None:
    gpu = case.start()
    answers, common = gpu.buffer("answers", [9] * 3), gpu.buffer("common", [1, 2])
    sources = [common] * (COUNT - 1) + [gpu.buffer("last", [3])]
    gpu.use(PICK, bindings=[answers, Array(sources, after_bind=True)])
    for answer in range(3):
        gpu.dispatch(push=[COUNT - 2 + answer, 1, answer])
    gpu.submit()

    gpu.expect.error("buffer-bounds", resource={"name": "last"}, command_index=1)
    gpu.expect.error("descriptor-index", index=COUNT, limit=COUNT, command_index=2)
    answers.expect([2, 0, 0])
