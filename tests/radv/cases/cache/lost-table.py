# SPDX-License-Identifier: MIT
"""Cached code whose site table is gone is compiled again."""

from harness import Case
from harness.shim import Card
from harness.stock import POKE


def test(case: Case) -> None:
    saved = case.directory / "pipeline-cache"
    for turn in range(2):
        card = Card(case, words="1,stats", env={"MESA_SHADER_CACHE_DISABLE": "true"})
        gpu = card.gpu
        cache = gpu.cache(saved if turn else None)
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])], cache=cache)
        cache.save(saved)
        gpu.exit()
        gpu.expect.stderr("sites found")

        data = saved.read_bytes()
        assert data.count(b"gpu-av\0\0") == 1
        saved.write_bytes(data.replace(b"gpu-av\0\0", b"evicted%d" % turn))
