# SPDX-License-Identifier: MIT
"""Checking arguments keeps what is bound, with shader objects and pipelines in any order."""

from itertools import product

from harness import Case
from harness.stock import COVER, PAINT, POKE, WHITE


def test(case: Case) -> None:
    gpu = case.start("shaderObject")
    groups, draws = gpu.buffer("groups", [1, 1, 1]), gpu.buffer("draws", [3, 1, 0, 0, 0])
    corners = gpu.buffer("corners", [0, 1, 2])
    for compute_form, graphics_form in product(["objects", "pipeline"], repeat=2):
        data, _ = gpu.buffer("data", [0] * 3), gpu.target()
        compute = gpu.use(POKE, bindings=[data], form=compute_form)
        gpu.dispatch(push=[0])
        with gpu.one_pass():
            gpu.use(COVER, PAINT, form=graphics_form)
            gpu.indices(corners)
            gpu.draw_indirect(draws, kind="indexed")
        gpu.assume_bound(compute)
        gpu.dispatch(push=[1])
        gpu.dispatch_indirect(groups, push=[2])
        gpu.submit()

        gpu.pixels().expect([WHITE] * 16)
        data.expect([5] * 3)
