# SPDX-License-Identifier: MIT
"""An update may move primitives, but not change their indices or whether they are active."""

import struct
from math import inf, nan

from harness import Case
from harness.builds import CORNERS, Build, Kind, Structure, build, instance, triangle, upload

_RGBA16_FLOAT = 97


def test(case: Case) -> None:
    gpu = case.start("rayQuery")
    mesh, other = Structure(gpu, "mesh"), Structure(gpu, "other")
    corners, moved = upload(gpu, CORNERS), upload(gpu, [value + 1 for value in CORNERS])
    hidden = upload(gpu, [*CORNERS[:6], nan, 0.0, 0.0])
    indices, turned = upload(gpu, [0, 1, 2]), upload(gpu, [1, 2, 0])

    def run(label: str, *item, **more: int) -> None:
        with gpu.label(label):
            build(gpu, Build(*item), updatable=True, **more)

    # An update that is recorded first continues from the build that is submitted before it.
    run("early", mesh, Kind.TRIANGLES, moved, 1, mesh, indices=turned)
    early = gpu.finish()
    run("build", mesh, Kind.TRIANGLES, corners, 1, indices=indices)
    run("moved", other, Kind.TRIANGLES, moved, 1, mesh, indices=indices)
    run("turned", other, Kind.TRIANGLES, moved, 1, other, indices=turned)
    run("hidden", mesh, Kind.TRIANGLES, hidden, 1, mesh, indices=indices)
    run("rebuilt", mesh, Kind.TRIANGLES, corners, 1, indices=turned)
    gpu.submit()
    gpu.submit(early)
    gpu.expect.error("build-args", labels=["turned"], vuid="*-03768")
    gpu.expect.error("build-args", labels=["hidden"], vuid="*-03664")

    def halves(x: float) -> int:
        return upload(gpu, [struct.pack("<12e", 0, 0, 0, 0, 1, 0, 0, 0, x, 1, 0, 0)])

    narrow = {"format": _RGBA16_FLOAT, "stride": 8}
    run("build", mesh, Kind.TRIANGLES, halves(nan), 1, **narrow)
    run("same", mesh, Kind.TRIANGLES, halves(-nan), 1, mesh, **narrow)
    run("infinite", mesh, Kind.TRIANGLES, halves(inf), 1, mesh, **narrow)

    box = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]
    run("build", other, Kind.BOXES, upload(gpu, box), 1)
    run("box", other, Kind.BOXES, upload(gpu, [nan, *box[1:]]), 1, other)

    bottom, scene = triangle(gpu).address, Structure(gpu, "scene")
    run("build", scene, Kind.INSTANCES, upload(gpu, [*instance(bottom), *instance(0)]), 2)
    run("instance", scene, Kind.INSTANCES, upload(gpu, [*instance(bottom)] * 2), 2, scene)
    gpu.submit()
    gpu.expect.error("build-args", labels=["infinite"], vuid="*-03663")
    gpu.expect.error("build-args", labels=["box"], vuid="*-03664")
    gpu.expect.error("build-args", labels=["instance"], message="in instance 1 *makes active*")
    gpu.exit()
    gpu.expect.summary(shaders=0)
