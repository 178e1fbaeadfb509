# SPDX-License-Identifier: MIT
"""An error that is read after its pipeline, sets and buffer are gone still names them."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0])
    pipeline = gpu.use(POKE, bindings=[data], name="short-lived")
    gpu.dispatch(push=[1])
    gpu.submit()
    for item in pipeline, pipeline.sets[0], data:
        item.destroy()
    gpu.exit()

    gpu.expect.error("buffer-bounds", at="= 5", pipeline="short-lived", resource={"name": "data"})
    gpu.expect.time(invocations=1)
