# SPDX-License-Identifier: MIT
"""Names are the latest given, and any text in them survives the trip through JSON."""

from harness import Case
from harness.stock import POKE

ODD = 'a "b" \\ %s%n \t\n\x01 é 🙂'


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("first name", [0])
    gpu.use(POKE, bindings=[data], name=ODD, names=["x" * 5000])
    with gpu.label(ODD):
        gpu.dispatch(push=[1])
    data.rename(ODD)
    gpu.submit()

    gpu.expect.error(
        "buffer-bounds", pipeline=ODD, labels=[ODD], resource={"name": ODD}, name="xxxx*"
    )
