# SPDX-License-Identifier: MIT
"""A buffer that is destroyed after recording, or whose memory is freed, is named as freed."""

from harness import Case
from harness.stock import MOVE


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 2)
    buffers = {name: gpu.buffer(name, [7] * 4, size=1 << 24) for name in ("destroyed", "unbacked")}
    addresses = {name: buffer.address(8) for name, buffer in buffers.items()}
    gpu.use(MOVE)
    for answer, address in enumerate(addresses.values()):
        gpu.dispatch(push=[address, answers.address(4 * answer)])
    commands = gpu.finish()
    gpu.submit(commands)
    answers.expect([7, 7])
    gpu.expect.record("error", n=0)

    buffers["destroyed"].destroy()
    buffers["unbacked"].free_memory()
    gpu.submit(commands)
    answers.expect([0, 0])
    for name, address in addresses.items():
        gpu.expect.error(
            "address-bounds",
            address=address,
            message="*freed*",
            resource={"name": name, "freed": True},
        )
