# SPDX-License-Identifier: MIT
"""Indices must stay within maxVertex, and all that a geometry names within its buffers."""

import struct

from harness import Case
from harness.builds import CORNERS, IDENTITY, Build, Kind, Structure, build, probe, scene_of, upload


def test(case: Case) -> None:
    gpu = case.start("rayQuery")
    bottom = Structure(gpu, "bottom")
    vertices = gpu.buffer("vertices", CORNERS * 2).address()

    def expect_hits(hits: int, count: int, data: int = vertices, **more: int) -> None:
        build(gpu, Build(bottom, Kind.TRIANGLES, data, count), **{"max_vertex": 5} | more)
        found = probe(gpu, scene_of(gpu, bottom.address))
        gpu.submit()
        found.expect([hits])

    # The second geometry starts in the middle of a word.
    short = upload(gpu, [struct.pack("<6H", 0, 1, 2, 3, 4, 5)])
    halves = {"indices": short, "index_type": 0, "geometries": 2, "primitive_offset": 6}
    expect_hits(2, 1, **halves)
    expect_hits(2, 1, **halves, max_vertex=4)
    gpu.expect.error(
        "build-args",
        message="in triangle 0 of geometry 1 of build 0, vertex 5 is used, but maxVertex is 4",
        vuid="VUID-VkAccelerationStructureBuildRangeInfoKHR-maxVertex-10774",
    )

    first = upload(gpu, [0, 1, 2], "indices")
    expect_hits(1, 1, indices=first, first_vertex=3)
    expect_hits(0, 1, indices=first, first_vertex=4, max_vertex=6)
    gpu.expect.error("build-args", address=hex(vertices + 72), resource={"name": "vertices"})

    expect_hits(1, 2, indices=upload(gpu, [0, 1, 2, 0, 1, 1 << 30]), max_vertex=1 << 30)
    gpu.expect.error("build-args", message="in triangle 1 *its vertex data, 12 bytes at*")

    expect_hits(1, 2, indices=first)
    gpu.expect.error("build-args", message="in triangle 1 *its index data*", vuid="*-03806")

    expect_hits(2, 2)
    expect_hits(2, 3, max_vertex=8)
    gpu.expect.error("build-args", message="in triangle 2 *its vertex data, 36 bytes at*")

    expect_hits(1, 1, transform=upload(gpu, IDENTITY))
    expect_hits(1, 1, transform=upload(gpu, IDENTITY[:11]))
    gpu.expect.error("build-args", message="*transform, 48 bytes at * ends 4 bytes past*")
    expect_hits(0, 1, transform=upload(gpu, [0.0] * 12))
    gpu.expect.error("build-args", message="*geometry's transform cannot be inverted")
