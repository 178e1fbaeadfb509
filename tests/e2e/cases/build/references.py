# SPDX-License-Identifier: MIT
"""An instance's reference must be to a built bottom level.  A bad instance is left out."""

from harness import Case
from harness.builds import (
    CORNERS,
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
    good, destroyed, freed = (triangle(gpu, name) for name in ("good", "destroyed", "freed"))
    top = scene_of(gpu, good.address, 0)
    gpu.submit()

    recorded = triangle(gpu, "recorded")
    gpu.finish()
    gone = destroyed.address, freed.address
    faults = {
        "is misaligned": good.address + 8,
        "is not the address of an acceleration structure": good.address + 256,
        "is to a top-level structure": top.address,
        "is to a structure whose build has not been submitted": recorded.address,
    }
    destroyed.destroy()

    for words, reference in [*faults.items(), ("is to a structure that was destroyed", gone[0])]:
        hits = probe(gpu, scene_of(gpu, good.address, 0, reference))
        gpu.submit()
        gpu.expect.error(
            "build-args",
            message=f"in instance 2 of build 0, the reference {reference:#x} {words}",
            vuid="VUID-vkCmdBuildAccelerationStructuresKHR-pInfos-12281",
            address=hex(reference),
        )
        hits.expect([1])

    # The memory goes once the build has been recorded.
    hits = probe(gpu, scene_of(gpu, gone[1]))
    freed.storage.free_memory()
    gpu.submit()
    gpu.expect.error("build-args", address=hex(gone[1]), resource={"name": "freed", "freed": True})
    hits.expect([0])

    again = Build(good, Kind.TRIANGLES, upload(gpu, CORNERS))
    build(gpu, again, Build(top, Kind.INSTANCES, upload(gpu, instance(good.address))))
    gpu.submit()
    gpu.expect.error("build-args", message="in instance 0 of build 1, * that the same call builds")

    # Another handle for the same memory keeps it valid.
    alias = Structure(gpu, "alias", good.storage)
    good.destroy()
    hits = probe(gpu, scene_of(gpu, alias.address, alias.address))
    gpu.submit()
    hits.expect([2])
