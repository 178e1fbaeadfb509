# SPDX-License-Identifier: MIT
"""Instances must be in a buffer, by themselves or through pointers, and have an inverse."""

from harness import U64, Case
from harness.builds import (
    IDENTITY,
    Build,
    Kind,
    Structure,
    build,
    instance,
    probe,
    triangle,
    upload,
)


def scaled(x: float, y: float, z: float) -> list[float]:
    return [x, 0.0, 0.0, 0.0, 0.0, y, 0.0, 0.0, 0.0, 0.0, z, 0.0]


def test(case: Case) -> None:
    gpu = case.start("rayQuery")
    bottom, scene = triangle(gpu).address, Structure(gpu, "scene")
    two = gpu.buffer("two", [*instance(bottom)] * 2)

    for count in 2, 3:
        build(gpu, Build(scene, Kind.INSTANCES, two.address(), count))
        hits = probe(gpu, scene)
        gpu.submit()
        hits.expect([2])
    gpu.expect.error(
        "build-args", message="in instance 2 *, 64 bytes at *", address=hex(two.address(128))
    )

    pointers = [two.address(64), two.address(8), two.address(80), U64(0)]
    build(gpu, Build(scene, Kind.INSTANCES, upload(gpu, pointers), 3), pointers=True)
    hits = probe(gpu, scene)
    gpu.submit()
    gpu.expect.error("build-args", message="in instance 1 *not aligned*", vuid="*-03717")
    gpu.expect.error("build-args", message="in instance 2 *ends 16 bytes past a buffer of 128*")
    hits.expect([1])

    same_rows = [0.1, 0.2, 0.7, 0.0, 0.5, 0.3, 0.9, 0.0, 0.1, 0.2, 0.7, 0.0]
    silent = [
        *instance(bottom, scaled(1e-20, 1e-20, 1e-20)),
        *instance(bottom, scaled(-1e15, 1e15, 1e15)),
        *instance(0, scaled(0.0, 0.0, 0.0)),
        *instance(bottom, scaled(0.0, 0.0, 0.0), mask=0),
    ]
    for index, transform in enumerate([IDENTITY, scaled(1.0, 0.0, 1.0), same_rows]):
        data = upload(gpu, [*silent, *instance(bottom, transform)])
        with gpu.label(str(index)):
            build(gpu, Build(scene, Kind.INSTANCES, data, 5))
    gpu.submit()
    for label in "12":
        gpu.expect.error("build-args", message="in instance 4 *cannot be inverted", labels=[label])
