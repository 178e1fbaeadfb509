# SPDX-License-Identifier: MIT
"""A messenger may wait for another thread, although that submits and gets a message too."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start(messenger=["error"])
    pipeline = gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    with gpu.thread("other"):
        gpu.bind(pipeline)
        gpu.dispatch(push=[2])
        gpu.submit()
    gpu.join_in_messenger()

    gpu.dispatch(push=[1])
    gpu.submit()
    gpu.expect.error("buffer-bounds", offset=4)
    gpu.expect.error("buffer-bounds", offset=8, command_buffer="other")
    gpu.expect.message("error", n=2)
