# SPDX-License-Identifier: MIT
"""Every spelling of "off" writes nothing, whatever the other variables say."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for words in None, "", "0", "false", "OFF", " no ":
        gpu = case.start(words=words, env={"MESA_GPU_AV_ON_ERROR": "exit:3"})
        data = gpu.buffer("data", [0, 0])
        gpu.use(POKE, bindings=[data])
        gpu.dispatch(push=[1])
        gpu.submit()
        data.expect([0, 5])
        gpu.exit()

        gpu.expect.no_log()
        gpu.expect.stderr("(?i)gpu.av", n=0)
