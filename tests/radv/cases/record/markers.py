# SPDX-License-Identifier: MIT
"""A command's marker is written once the barrier in front of it has let it begin."""

import re

from harness import Case
from harness.shim import Card
from harness.stock import COVER, PAINT, POKE

WAIT = re.compile("PARTIAL_FLUSH|^WAIT_REG_MEM|^ACQUIRE_MEM|^SURFACE_SYNC")


def test(case: Case) -> None:
    card = Card(case)
    gpu = card.gpu
    gpu.target()
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.dispatch()
    gpu.dispatch()
    gpu.use(COVER, PAINT)
    gpu.draw()
    gpu.draw()

    _, *launches = (item for item in card.launches(gpu.finish()) if item.records)
    assert len(launches) == 3
    for launch in launches:
        waits = [i for i, packet in enumerate(launch.before) if WAIT.search(packet)]
        markers = [i for i, packet in enumerate(launch.before) if packet.startswith("WRITE_DATA")]
        assert waits[-1] < markers[-1], launch.packet
