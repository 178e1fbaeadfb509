# SPDX-License-Identifier: MIT
"""A secondary's errors have its own labels inside those of the primary that ran it."""

from harness import ABSENT, Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 4, size=8)
    pipeline = gpu.pipeline(POKE, bindings=[data])
    with gpu.secondary("inner") as inner, gpu.label("debris"):
        gpu.bind(pipeline)
        gpu.dispatch(push=[0])
        gpu.dispatch(push=[2])

    for view in "left eye", "right eye":
        with gpu.label(view):
            gpu.execute(inner)
        gpu.submit()
        gpu.expect.error(
            "buffer-bounds", labels=[view, "debris"], command_buffer="inner", command_index=1
        )

    gpu.execute(inner)
    gpu.bind(pipeline)
    gpu.dispatch(push=[3])
    gpu.submit()
    gpu.expect.error("buffer-bounds", offset=8, labels=["debris"])
    gpu.expect.error("buffer-bounds", offset=12, labels=ABSENT, command_buffer="main commands")
    data.expect([5, 0, 0, 0])
