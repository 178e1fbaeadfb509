# SPDX-License-Identifier: MIT
"""Through one pipeline cache and one disk cache, each run gets the code that it asks for."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    saved = case.directory / "pipeline-cache"
    for turn, words in enumerate([None, "1", "1", "time", None, "1"]):
        gpu = case.start(words=words)
        cache, data = gpu.cache(saved if turn else None), gpu.buffer("data", [0] * 3, size=8)
        for _ in range(2):
            gpu.use(POKE, bindings=[data], cache=cache)
        cache.save(saved)
        gpu.dispatch(push=[1])
        if words == "1":
            gpu.dispatch(push=[2])
        gpu.submit()
        data.expect([0, 5, 0])
        gpu.exit()

        gpu.expect.error("buffer-bounds", at="= 5", n=int(words == "1"))
        gpu.expect.time(n=int(words is not None))
