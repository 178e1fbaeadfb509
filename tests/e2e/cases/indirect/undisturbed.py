# SPDX-License-Identifier: MIT
"""Checking arguments leaves the pipeline, sets, push constants and queries as they were."""

from harness import Case
from harness.stock import COVER, PAINT, POKE, WHITE


def test(case: Case) -> None:
    for words, form in (None, "pipeline"), ("1", "pipeline"), ("1", "objects"):
        gpu = case.start("shaderObject", words=words)
        data, arguments = gpu.buffer("data", [0] * 4), gpu.buffer("arguments", [3, 1, 1, 0])
        compute = gpu.use(POKE, bindings=[data], form=form)
        with gpu.query("vertices", "primitives", "invocations") as statistics:
            gpu.dispatch_indirect(arguments, push=[1])
            gpu.use(COVER, PAINT, form=form)
            gpu.draw_indirect(gpu.buffer("draws", [3, 2, 0, 0]))
            gpu.assume_bound(compute)
            gpu.dispatch(2, push=[2])
            gpu.dispatch_indirect(arguments)
        gpu.submit()

        data.expect([0, 5, 5, 0])
        statistics.expect([6, 2, 8])
        gpu.pixels().expect([WHITE] * 16)
