# SPDX-License-Identifier: MIT
"""An object without a name goes by its place in the order of creation."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    buffers = [gpu.buffer("", [0]) for _ in range(2)]
    for buffer in buffers:
        gpu.use(POKE, bindings=[buffer])
        gpu.dispatch(push=[1])
    gpu.submit()

    # The player makes a buffer of its own before each of these.
    for command in range(2):
        gpu.expect.error(
            "buffer-bounds",
            command_index=command,
            pipeline=f"#{command + 1}",
            resource={"number": 2 * command + 2},
        )
    gpu.expect.stderr("resource +buffer #2 of 4 bytes")
