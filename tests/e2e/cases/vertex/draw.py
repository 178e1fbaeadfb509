# SPDX-License-Identifier: MIT
"""A draw may reach the last vertex whose attribute fits in the bound part of the buffer."""

from harness import Case, Input
from harness.stock import CORNERS, FETCH, PAINT, WHITE


def test(case: Case) -> None:
    for form in "pipeline", "objects":
        gpu = case.start("shaderObject")
        # Four vertices of 32 bytes, with the attribute at 8.  The last is not padded.
        padded = [word for n in (0, 4, 8, 8) for word in [0, 0, *CORNERS[n : n + 4], 0, 0]]
        vertices = gpu.buffer("vertices", [0] * 4 + padded + [0] * 16, size=16 + 3 * 32 + 24)
        gpu.use(FETCH, PAINT, inputs=[Input(stride=32, offset=8)], form=form)
        gpu.vertices(vertices, offset=16)
        gpu.draw()
        gpu.draw(first=1)
        gpu.draw(first=2)
        gpu.vertices(vertices, offset=16, size=3 * 32 + 20)
        gpu.draw(first=1)
        gpu.submit()

        gpu.expect.error(
            "vertex-bounds", vuid="VUID-vkCmdDraw-None-02721", index=4, limit=4, command_index=2
        )
        gpu.expect.error("vertex-bounds", index=3, limit=3, command_index=3)
        gpu.pixels().expect([WHITE] * 16)
