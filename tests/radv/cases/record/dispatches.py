# SPDX-License-Identifier: MIT
"""Each dispatch has its own record, and dynamic descriptors stay where shaders look for them."""

from harness import Case
from harness.shim import Card
from harness.stock import POKE


def test(case: Case) -> None:
    card = Card(case, "shaderObject")
    gpu = card.gpu
    data, sizes = gpu.buffer("data", [0] * 128), gpu.buffer("sizes", [1, 1, 1])
    for form in "pipeline", "objects":
        gpu.use(POKE, bindings=[data.storage(16, dynamic=True)], offsets=[256], form=form)
        gpu.dispatch()
        gpu.dispatch_indirect(sizes)
        gpu.dispatch()
        launches = [item for item in card.launches(gpu.finish()) if item.records]

        assert [item.record.command for item in launches] == [0, 1, 2]
        for item in launches:
            assert card.read("<I", item.record.descriptors) == ((data.address() + 256) % 2**32,)
