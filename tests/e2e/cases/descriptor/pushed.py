# SPDX-License-Identifier: MIT
"""Each command keeps the descriptors that were pushed before it, with or without a template."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    for via in "push", "push template":
        gpu = case.start("pushDescriptor")
        answers = gpu.buffer("answers", [9] * 4)
        long, short = gpu.buffer("long", [1, 2]), gpu.buffer("short", [3, 4], size=4)
        first = gpu.set(answers, Array([long, short]), via=via)
        swapped = gpu.set(answers, Array([short, long]), via=via)
        gpu.use(PICK, sets=[first])
        gpu.dispatch(push=[0, 1, 0])
        gpu.bind_sets(swapped)
        gpu.dispatch(push=[0, 1, 1])
        gpu.bind_sets(first)
        gpu.dispatch(push=[0, 1, 2])
        gpu.dispatch(push=[2, 0, 3])
        gpu.submit()

        gpu.expect.error("buffer-bounds", resource={"name": "short"}, limit=4, command_index=1)
        gpu.expect.error("descriptor-index", index=2, limit=2, command_index=3)
        answers.expect([2, 0, 2, 0])
