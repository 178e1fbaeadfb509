# SPDX-License-Identifier: MIT
"""Each device knows only its own buffers, and goes on when the other is destroyed."""

from harness import Case
from harness.stock import MOVE


def test(case: Case) -> None:
    first = case.start()
    second = first.another_device()
    buffers = {
        gpu: gpu.buffer(name, [7, 0]) for gpu, name in ((first, "first"), (second, "second"))
    }
    for gpu, data in buffers.items():
        gpu.use(MOVE, name=f"on device {gpu is second:d}")
        gpu.dispatch(push=[data.address(), data.address(4)])
        gpu.submit()
        data.expect([7, 7])

    # On a GPU, two devices may well give out the same addresses.
    data, foreign = buffers[second], buffers[first].address()
    if foreign != data.address():
        second.dispatch(push=[foreign, data.address(4)])
        second.submit()
        second.expect.error("address-bounds", address=foreign, pipeline="on device 1")

    first.destroy()
    second.dispatch(push=[data.address(8), data.address()])
    second.submit()
    second.expect.error("address-bounds", address=data.address(8), resource={"name": "second"})
    second.exit()
    second.expect.record("summary", n=2)
