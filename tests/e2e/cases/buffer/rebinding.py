# SPDX-License-Identifier: MIT
"""Each command is judged by the set that was bound when it was recorded."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    roomy, tight = gpu.buffer("roomy", [0] * 4), gpu.buffer("tight", [0] * 4, size=12)
    sets = [gpu.set(roomy), gpu.set(tight)]
    gpu.use(POKE, sets=sets[:1])
    for command in range(4):
        gpu.bind_sets(sets[command % 2])
        gpu.dispatch(push=[3])
    gpu.submit()

    for command in 1, 3:
        gpu.expect.error("buffer-bounds", resource={"name": "tight"}, command_index=command)
    roomy.expect([0, 0, 0, 5])
    tight.expect([0] * 4)
