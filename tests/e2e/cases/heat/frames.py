# SPDX-License-Identifier: MIT
"""Only the chosen frames have pictures, though one command buffer serves them all."""

from harness import Case
from harness.heat import filled, plane
from harness.stock import COVER, PAINT


def test(case: Case) -> None:
    for env, chosen in ({}, [0, 10]), ({"MESA_GPU_AV_FRAMES": "3:2"}, [3, 4]):
        gpu = case.start("frameBoundary", words="heat", env=env)
        gpu.target()
        gpu.use(COVER, PAINT)
        gpu.draw()
        commands = gpu.finish()
        for _ in range(12):
            gpu.submit(commands)
            gpu.send("boundary", ends=True)

        records = gpu.expect.record("heat", n=2, index=0)
        for frame, record in zip(chosen, records, strict=False):
            assert (record["frame"], plane(record, "overdraw")) == (frame, filled(4, 1))
