# SPDX-License-Identifier: MIT
"""Cached code whose site table is gone is compiled again."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    saved = case.directory / "pipeline-cache"
    for turn in range(2):
        gpu = case.start(env={"MESA_SHADER_CACHE_DISABLE": "true"})
        cache = gpu.cache(saved if turn else None)
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])], cache=cache)
        cache.save(saved)
        gpu.dispatch(push=[1])
        gpu.submit()
        gpu.expect.error("buffer-bounds", at="= 5")

        data = saved.read_bytes()
        assert data.count(b"gpu-av\0\0") == 1
        saved.write_bytes(data.replace(b"gpu-av\0\0", b"evicted%d" % turn))
