# SPDX-License-Identifier: MIT
"""VK_EXT_tooling_info lists the feature while it is on, with what it does."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for words, answer in ("1", "1 3 Mesa GPU-AV"), ("time", "1 2 Mesa GPU-AV"), (None, "0 0"):
        gpu = case.start(words=words)
        gpu.use(POKE, bindings=[gpu.buffer("word", [0])])
        assert gpu.ask("tools").strip() == answer
