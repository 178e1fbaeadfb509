# SPDX-License-Identifier: MIT
"""A template writes ranges and names, and leaves the elements that it skips unwritten."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers, data = gpu.buffer("answers", [9] * 4), gpu.buffer("data", range(128))
    sources = Array([None, data.storage(8), data.storage(4, 256), None, data], partial=True)
    gpu.use(PICK, sets=[gpu.set(answers, sources, via="template")])
    for answer, which in enumerate([1, 2, 3, 4]):
        gpu.dispatch(push=[which, 1, answer])
    gpu.submit()

    gpu.expect.error("buffer-bounds", limit=4, resource={"name": "data"}, command_index=1)
    gpu.expect.error("descriptor-invalid", index=3, command_index=2)
    answers.expect([1, 0, 0, 1])
