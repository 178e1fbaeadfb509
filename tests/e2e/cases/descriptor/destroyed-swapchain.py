# SPDX-License-Identifier: MIT
"""A swapchain's images, and those that are bound to its memory, end with it."""

from harness import Array, Case
from harness.stock import MEASURE


def test(case: Case) -> None:
    gpu = case.start("swapchain")
    widths, sampler = gpu.buffer("widths", [9] * 3), gpu.sampler()
    with gpu.frame():
        images = [gpu.swapchain_image("screen"), gpu.swapchain_image("alias", alias=True)]
        pairs = [image.combined(sampler) for image in [*images, gpu.image("other")]]
        gpu.use(MEASURE, bindings=[widths, Array(pairs, partial=True, after_bind=True)])
        for index in range(3):
            gpu.dispatch(push=[index])
        commands = gpu.finish()
        gpu.submit(commands)
        widths.expect([1, 1, 2])

    gpu.send("destroy_swapchain")
    gpu.submit(commands)
    for index, name in enumerate(["screen", "alias"]):
        gpu.expect.error("descriptor-invalid", index=index, resource={"name": name})
    widths.expect([0, 0, 2])
