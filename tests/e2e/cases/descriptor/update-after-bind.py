# SPDX-License-Identifier: MIT
"""An update after recording counts from the next submission, for better or worse."""

from harness import Array, Case, Type
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9])
    table = gpu.set(answers, Array([], count=4, type=Type.STORAGE, partial=True, after_bind=True))
    gpu.use(PICK, sets=[table])
    gpu.dispatch(push=[2, 1, 0])
    commands = gpu.finish()

    table.write(1, gpu.buffer("long enough", [3, 4]), element=2)
    gpu.submit(commands)
    answers.expect([4])
    gpu.expect.record("error", n=0)

    table.write(1, gpu.buffer("too short", [5, 6], size=4), element=2)
    gpu.submit(commands)
    answers.expect([0])
    gpu.expect.error("buffer-bounds", limit=4, resource={"name": "too short"})
