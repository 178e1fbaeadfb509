# SPDX-License-Identifier: MIT
"""A copy carries ranges, holes and the tie to the resource, and outlives its source."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 4)
    kept, doomed = gpu.buffer("kept", [1, 2]), gpu.buffer("doomed", [3, 4])
    # The four descriptors span two bindings.
    source = gpu.set(
        Array([kept, kept.storage(4)], partial=True), Array([None, doomed], partial=True)
    )
    table = gpu.set(answers, Array([kept] * 5, partial=True))
    table.copy(to=(1, 1), source=source, at=(0, 0), count=4)
    source.destroy()
    doomed.destroy()

    gpu.use(PICK, sets=[table])
    for answer in range(4):
        gpu.dispatch(push=[1 + answer, 1, answer])
    gpu.submit()

    gpu.expect.error("buffer-bounds", limit=4, resource={"name": "kept"}, command_index=1)
    gpu.expect.error("descriptor-invalid", index=3, command_index=2)
    gpu.expect.error("descriptor-invalid", index=4, resource={"name": "doomed"}, command_index=3)
    answers.expect([2, 0, 0, 0])
