# SPDX-License-Identifier: MIT
"""A record has the labels that were open at its command, outermost first."""

from harness import ABSENT, Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    with gpu.label("frame"):
        with gpu.label("shadows"):
            gpu.dispatch(push=[1])
        gpu.insert_label("marker")
        with gpu.label("lighting"), gpu.label("tiles"):
            gpu.dispatch(push=[2])
        gpu.dispatch(push=[3])
    gpu.dispatch(push=[4])
    gpu.submit()

    for slot, labels in enumerate(
        [["frame", "shadows"], ["frame", "lighting", "tiles"], ["frame"], ABSENT], 1
    ):
        gpu.expect.error("buffer-bounds", offset=4 * slot, labels=labels)
    gpu.expect.stderr("frame > shadows")
