# SPDX-License-Identifier: MIT
"""When the device is lost, what was recorded is written out, with the last command that began."""

from harness import Case
from harness.shim import COMPUTE, Card
from harness.stock import POKE

PLAYER_FAILURE = 99


def test(case: Case) -> None:
    card = Card(case)
    gpu = card.gpu
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])], name="endless")
    for _ in range(3):
        gpu.dispatch()
    cb = gpu.finish()
    launches = card.launches(cb)

    # The device gets as far as the second dispatch, which fails a check and then hangs.
    gpu.submit(cb, wait="never")
    card.plant_fault(launches[1].record, COMPUTE, [8, 0, 4])
    assert launches[1].marker
    card.write("<I", *launches[1].marker)
    card.lose()
    gpu.submit(cb)
    gpu.exit(PLAYER_FAILURE)

    gpu.expect.error("buffer-bounds", at="= 5", command_index=1)
    gpu.expect.warning(message='*last command that began is vkCmdDispatch #1 of*"endless"')
    gpu.expect.no_summary_needed()
