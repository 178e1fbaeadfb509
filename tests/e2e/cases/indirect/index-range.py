# SPDX-License-Identifier: MIT
"""A draw that would read past its index buffer is dropped, and its neighbours are drawn."""

from harness import Case
from harness.stock import COVER, PAINT


def test(case: Case) -> None:
    for bits, render_pass in (32, False), (16, True):
        gpu = case.start()
        gpu.target(render_pass=render_pass)
        indices = b"".join(n.to_bytes(bits // 8, "little") for n in [9, 9] + [0, 1, 2] * 4)
        buffer = gpu.buffer("indices", [indices], size=bits)  # eight indices
        # indexCount and firstIndex: to the end, one past it, wrapping round, and from the start.
        ranges = [(3, 3), (3, 4), (3, 2**32 - 2), (6, 0)]
        draws = gpu.buffer("draws", [n for count, first in ranges for n in (count, 1, first, 0, 0)])
        gpu.use(COVER, PAINT)
        gpu.indices(buffer, offset=2 * bits // 8, bits=bits)
        with gpu.query() as samples, gpu.one_pass():
            gpu.draw_indirect(draws, kind="indexed")
            gpu.draw_indirect(draws, draws=2, kind="indexed")
            gpu.draw_indirect(draws, offset=40, draws=2, kind="indexed")
        gpu.submit()

        for command in 1, 2:
            gpu.expect.error(
                "indirect-args",
                vuid="VUID-VkDrawIndexedIndirectCommand-robustBufferAccess2-08798",
                command="vkCmdDrawIndexedIndirect",
                command_index=command,
            )
        samples.expect([4 * 16])
