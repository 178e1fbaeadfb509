# SPDX-License-Identifier: MIT
""" "dump" and "stats" tell of a shader that the disk cache holds, too."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for more in "", ",dump", ",stats", ",dump,stats":
        gpu = case.start(words=f"checks{more}", env={"MESA_SHADER_CACHE_DISABLE": "0"})
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        gpu.submit()
        gpu.exit()

        gpu.expect.stderr("after instrumentation", n=int("dump" in more))
        gpu.expect.stderr("1 sites found", n=int("stats" in more))
        gpu.expect.error("buffer-bounds", at="= 5")
