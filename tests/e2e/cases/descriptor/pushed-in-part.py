# SPDX-License-Identifier: MIT
"""A push that names one binding leaves the others as they were."""

from harness import Array, Case, Type
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start("pushDescriptor")
    answers = gpu.buffer("answers", [9] * 3, size=8)
    untouched = Array([None], type=Type.STORAGE)
    gpu.use(PICK, sets=[gpu.set(answers, gpu.buffer("first", [1]), via="push")])
    gpu.dispatch(push=[0, 0, 0])
    gpu.bind_sets(gpu.set(untouched, gpu.buffer("second", [2]), via="push"))
    gpu.dispatch(push=[0, 0, 1])
    gpu.dispatch(push=[0, 0, 2])
    gpu.submit()

    gpu.expect.error("buffer-bounds", binding=0, resource={"name": "answers"}, command_index=2)
    answers.expect([1, 2, 9])
