# SPDX-License-Identifier: MIT
"""A ray needs a structure whose build was submitted, and all of whose bottom levels exist."""

from harness import Case
from harness.builds import (
    Build,
    Kind,
    Structure,
    build,
    instance,
    probe,
    scene_of,
    triangle,
    upload,
)


def test(case: Case) -> None:
    gpu = case.start("rayQuery")
    kept, lost = triangle(gpu, "kept"), triangle(gpu, "lost")
    both = scene_of(gpu, kept.address, lost.address, name="both")
    one, rebuilt = scene_of(gpu, kept.address), scene_of(gpu, lost.address)
    build(gpu, Build(rebuilt, Kind.INSTANCES, upload(gpu, instance(kept.address))))
    gpu.submit()

    # So many that the table of structures is replaced.
    crowd = [Structure(gpu, "") for _ in range(140)]
    for structure in [*crowd, lost]:
        structure.destroy()

    unsubmitted = scene_of(gpu, kept.address, name="unsubmitted")
    later = gpu.finish()
    hits = [probe(gpu, scene) for scene in (one, rebuilt, both, unsubmitted)]
    gpu.submit()
    gpu.expect.error(
        "build-args", at="rayQueryInit", message="*since been destroyed", resource={"name": "both"}
    )
    gpu.expect.error("ray-args", resource={"name": "unsubmitted"})

    gpu.submit(later)
    build(gpu, Build(both, Kind.INSTANCES, upload(gpu, instance(kept.address))))
    hits += [probe(gpu, scene) for scene in (both, unsubmitted)]
    gpu.submit()
    for found, wanted in zip(hits, [1, 1, 0, 0, 1, 1], strict=True):
        found.expect([wanted])
