# SPDX-License-Identifier: MIT
"""The dispatch that checks arguments is in no statistics, on a compute queue or in a secondary."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for compute_queue in False, True:
        gpu = case.start("inheritedQueries", compute_queue=compute_queue)
        groups = gpu.buffer("groups", [3, 1, 1])
        pipeline = gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        with gpu.secondary("inner", statistics=["invocations"]) as inner:
            gpu.bind(pipeline)
            gpu.dispatch_indirect(groups, push=[0])
            gpu.dispatch(10)
        with gpu.query("invocations") as statistics:
            gpu.dispatch_indirect(groups, push=[0])
            gpu.dispatch(2)
            gpu.dispatch_indirect(groups)
            gpu.execute(inner)
        gpu.submit()
        statistics.expect([3 + 2 + 3 + 13])
