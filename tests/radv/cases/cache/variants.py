# SPDX-License-Identifier: MIT
"""One module is cached apart for each way in which it is, or is not, instrumented."""

from harness import Case
from harness.shim import Card
from harness.stock import POKE

NO_COMPILING = 0x100


def test(case: Case) -> None:
    for words, flags in (None, 0), ("1", 0), ("1", NO_COMPILING), (None, NO_COMPILING):
        card = Card(case, "pipelineRobustness", words=words, env={"MESA_GPU_AV_FILTER": "-spared"})
        gpu = card.gpu
        data = gpu.buffer("data", [0])
        for name, robustness in ("spared", "off"), ("a", "off"), ("b", "on"), ("spared", "on"):
            gpu.use(POKE, bindings=[data], names=[name], robustness=[robustness], flags=flags)
            gpu.dispatch()

        instrumented = [bool(item.records) for item in card.launches(gpu.finish())]
        assert instrumented == [False, bool(words), bool(words), False]
        gpu.exit()
