# SPDX-License-Identifier: MIT
"""A disjoint image needs the memory of each of its planes, and no other."""

from harness import Array, Case
from harness.stock import MEASURE


def test(case: Case) -> None:
    gpu = case.start()
    memories = [[gpu.memory() for _ in range(3)] for _ in range(4)]
    memories.append([gpu.memory()] * 3)
    images = [gpu.disjoint_image(f"video {n}", planes) for n, planes in enumerate(memories)]

    # Its ties to the memories of an image that stays must end with it.
    gpu.disjoint_image("alias", memories[3]).image.destroy()

    widths, sampler = gpu.buffer("widths", [9] * 5), gpu.sampler()
    pairs = [image.combined(sampler) for image in images]
    gpu.use(MEASURE, bindings=[widths, Array(pairs, partial=True, after_bind=True)])
    for index in range(5):
        gpu.dispatch(push=[index])
    commands = gpu.finish()

    freed = {0: 0, 1: 1, 2: 2, 4: 0}
    for index, plane in freed.items():
        memories[index][plane].destroy()
    gpu.submit(commands)

    for index in freed:
        gpu.expect.error("descriptor-invalid", index=index, resource={"name": f"video {index}"})
    widths.expect([0, 0, 0, 2, 0])
