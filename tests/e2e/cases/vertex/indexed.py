# SPDX-License-Identifier: MIT
"""Indices count with the vertex offset added, in indirect draws too.  A restart is no index."""

from harness import Case, Input
from harness.stock import CORNERS, FETCH, PAINT, WHITE

RESTART = 2**32 - 1


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(FETCH, PAINT, inputs=[Input()], topology="strip", restart=True)
    gpu.vertices(gpu.buffer("vertices", CORNERS))
    gpu.indices(gpu.buffer("indices", [10, 11, 12, RESTART, 10, 11, 12, 0, 1, 80_000]))
    gpu.draw_indexed(7, vertex_offset=-10)
    gpu.draw_indexed(3, vertex_offset=-9)
    gpu.draw_indirect(gpu.buffer("draws", [3, 1, 7, 0, 0]), kind="indexed")
    gpu.submit()

    gpu.expect.error(
        "vertex-bounds", vuid="VUID-vkCmdDrawIndexed-None-02721", index=3, limit=3, command_index=1
    )
    gpu.expect.error(
        "vertex-bounds",
        vuid="VUID-vkCmdDrawIndexedIndirect-None-02721",
        index=80_000,
        command_index=2,
    )
    gpu.pixels().expect([WHITE] * 16)
