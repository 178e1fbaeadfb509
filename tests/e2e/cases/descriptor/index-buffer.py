# SPDX-License-Identifier: MIT
"""The last buffer of an array is silent.  An index past it, or a negative one, loads zero."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers, after = gpu.buffer("answers", [9] * 3), gpu.buffer("after", [99])
    sources = [gpu.buffer(f"source {n}", [10 + n]) for n in range(3)]
    gpu.use(PICK, bindings=[answers, Array(sources), after])
    for answer, which in enumerate([2, 3, -1]):
        gpu.dispatch(push=[which, 0, answer])
    gpu.submit()

    for command, index in (1, 3), (2, -1):
        gpu.expect.error(
            "descriptor-index",
            at="sources[which]",
            vuid="VUID-vkCmdDispatch-None-10068",
            access="load",
            set=0,
            binding=1,
            index=index,
            limit=3,
            command_index=command,
        )
    answers.expect([12, 0, 0])
