# SPDX-License-Identifier: MIT
"""A byte-count draw's counter must be in its buffer, and its vertices in theirs."""

from harness import Case, Input
from harness.stock import CORNERS, FETCH, PAINT, WHITE


def test(case: Case) -> None:
    gpu = case.start("transformFeedback")
    counters = gpu.buffer("counters", [96, 48, 48], size=8)
    gpu.use(FETCH, PAINT, inputs=[Input()])

    for offset, color in (8, 0), (4, WHITE), (0, WHITE):
        gpu.target()
        gpu.vertices(gpu.buffer("corners", CORNERS))
        gpu.draw_with("draw_byte_count", buffer=counters.id, offset=offset, stride=16)
        gpu.submit()
        gpu.pixels().expect([color] * 16)

    gpu.expect.error("indirect-args", command="vkCmdDrawIndirectByteCountEXT", limit=0)
    gpu.expect.error("vertex-bounds", limit=3)
