# SPDX-License-Identifier: MIT
"""One module is cached apart for each way in which it is, or is not, instrumented."""

from harness import Case
from harness.shim import Card
from harness.stock import POKE


def test(case: Case) -> None:
    for words, compiles in (None, 0), ("1,stats", 2), ("1,stats", 0), (None, 0):
        card = Card(case, "pipelineRobustness", words=words, env={"MESA_GPU_AV_FILTER": "-spared"})
        gpu = card.gpu
        data = gpu.buffer("data", [0])
        for name, robustness in ("spared", "off"), ("a", "off"), ("b", "on"), ("spared", "on"):
            gpu.use(POKE, bindings=[data], names=[name], robustness=[robustness])
            gpu.dispatch()

        instrumented = [bool(item.records) for item in card.launches(gpu.finish())]
        assert instrumented == [False, bool(words), bool(words), False]
        gpu.exit()
        gpu.expect.stderr("sites found", n=compiles)
