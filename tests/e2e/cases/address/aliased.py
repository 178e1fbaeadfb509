# SPDX-License-Identifier: MIT
"""Where buffers overlap, an address is good for as long as any of them covers it."""

from harness import U64, Case
from harness.stock import MOVE


def test(case: Case) -> None:
    gpu = case.start()
    answers, whole = gpu.buffer("answers", [9] * 4), gpu.buffer("whole", range(256))
    head, middle = whole.alias("head", 0, 300), whole.alias("middle", 256, 256)
    base = whole.address()
    gpu.use(MOVE)
    for answer, offset in enumerate([252, 296, 508, 512]):
        gpu.dispatch(push=[U64(base + offset), answers.address(4 * answer)])
    commands = gpu.finish()

    for buffer, values in (
        (None, [63, 74, 127, 128]),
        (whole, [63, 74, 127, 0]),
        (middle, [63, 74, 0, 0]),
        (head, [0] * 4),
    ):
        if buffer:
            buffer.destroy()
        gpu.submit(commands)
        answers.expect(values)

    for offset, times in (252, 1), (296, 1), (508, 2), (512, 3):
        gpu.expect.error("address-bounds", address=base + offset, n=times)
