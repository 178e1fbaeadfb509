# SPDX-License-Identifier: MIT
"""A box may be flat or inactive, but not inverted, and must be in its buffer."""

from math import nan

from harness import Case
from harness.builds import Build, Kind, Structure, build, upload


def test(case: Case) -> None:
    gpu = case.start("rayQuery")
    boxes = [
        [1.0, 2.0, 3.0, 1.0, 2.0, 3.0],
        [nan, 2.0, 2.0, 1.0, 1.0, 1.0],
        [2.0, 0.0, 0.0, 1.0, 1.0, 1.0],
        [0.0, 1.0, 0.0, 1.0, 0.5, 1.0],
        [0.0, 0.0, -1.0, 1.0, 1.0, -2.0],
    ]
    data = upload(gpu, [value for box in boxes for value in box])
    for count in 2, 6:
        build(gpu, Build(Structure(gpu, "boxes"), Kind.BOXES, data, count))
    gpu.submit()

    gpu.expect.error("build-args", message="in box 2 *minX 2 is above maxX 1", vuid="*-03546")
    gpu.expect.error("build-args", message="in box 3 *minY 1 is above maxY 0.5", vuid="*-03547")
    gpu.expect.error("build-args", message="in box 4 *minZ -1 is above maxZ -2", vuid="*-03548")
    gpu.expect.error("build-args", message="in box 5 *ends 24 bytes past*", vuid="*-03811")
    gpu.exit()
    gpu.expect.summary(shaders=0)
