# SPDX-License-Identifier: MIT
"""Memory that the host has not mapped, and commands that no barrier follows."""

from .gpu import Gpu
from .resources import Buffer, Image


def unwritten_buffer(gpu: Gpu, name: str, size: int) -> Buffer:
    return Buffer(gpu, name, size, gpu.create("memory", size=size, unmapped=True), 0, 0)


def fill(gpu: Gpu, buffer: Buffer, offset: int, size: int, update: bool = False) -> None:
    gpu.record("transfer", buffer=buffer.id, offset=offset, size=size, update=update)


def copy(gpu: Gpu, source: Buffer, start: int, buffer: Buffer, offset: int, size: int) -> None:
    places = {"source": source.id, "from": start, "buffer": buffer.id, "offset": offset}
    gpu.record("transfer", size=size, **places)


def image_barrier(
    gpu: Gpu, image: Image, level: int = 0, layer: int = 0, discard: bool = False
) -> None:
    gpu.record("image_barrier", image=image.image.id, level=level, layer=layer, discard=discard)


def write_layer(
    gpu: Gpu, image: Image, level: int = 0, layer: int = 0, source: Buffer | None = None
) -> None:
    """Copy one texel from the source, or without one clear the level of the layer."""
    number = source.id if source else 0
    gpu.record("write_layer", image=image.image.id, level=level, layer=layer, source=number)
