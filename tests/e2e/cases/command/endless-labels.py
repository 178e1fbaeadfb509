# SPDX-License-Identifier: MIT
"""Of labels that never end, the innermost 64 show."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for depth, each in (64, 64), (65, 65), (64, 8), (72, 8):
        gpu = case.start()
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        for level in range(depth):
            gpu.begin_label(str(level))
            gpu.dispatch(push=[int(level == depth - 1)])
            if level % each == each - 1:
                gpu.submit()

        gpu.expect.error("buffer-bounds", labels=[str(level) for level in range(depth)][-64:])
        gpu.expect.warning(message="more than 64 debug labels*", n=int(depth > 64))
