# SPDX-License-Identifier: MIT
"""Buffers, images and what views them."""

import struct
from collections.abc import Sequence
from enum import IntEnum

from .descriptors import Descriptor, Type
from .device import Device, Object
from .errors import Failure


class Format(IntEnum):
    """VkFormat.  But for R8 and YCBCR, every texel has four bytes."""

    R8 = 9
    RGBA8 = 37
    RGBA8_UINT = 41
    R32_UINT = 98
    R32_SINT = 99
    R32_FLOAT = 100
    D32 = 126
    YCBCR = 1000156002  # three planes


class View(IntEnum):
    """VkImageViewType.  The layers of a volume are its depth."""

    FLAT = 1
    VOLUME = 2
    CUBE = 3
    ARRAY = 5
    CUBE_ARRAY = 6


class U64(int):
    """A number that pack() makes 64 bits wide."""


Data = Sequence[int | float | bytes]


def pack(data: Data) -> bytes:
    """Lay out ints and floats as 32 bits each, U64 as 64, and bytes as they are."""

    def one(item: int | float | bytes) -> bytes:
        if isinstance(item, bytes):
            return item
        if isinstance(item, float):
            return struct.pack("<f", item)
        return item.to_bytes(8 if isinstance(item, U64) else 4, "little", signed=item < 0)

    return b"".join(map(one, data))


def floats(count: int, first: int = 0) -> list[float]:
    return [float(value) for value in range(first, first + count)]


def _words(data: bytes) -> list[int]:
    return list(struct.unpack(f"<{len(data) // 4}I", data))


class Buffer(Object):
    """A buffer, and a window on mapped memory that starts with it and may reach past its end."""

    def __init__(
        self,
        device: Device,
        name: str,
        size: int,
        memory: int,
        offset: int,
        window: int,
        **sparse: int,
    ):
        super().__init__(
            device, "buffer", name=name, size=size, memory=memory, offset=offset, **sparse
        )
        self.size = size
        self._memory, self._offset, self._window = memory, offset, window

    def alias(self, name: str, offset: int, size: int) -> "Buffer":
        """Return another buffer in the same memory."""
        return Buffer(self.device, name, size, self._memory, self._offset + offset, size)

    def map_briefly(self, offset: int, size: int) -> None:
        self.device.send("map", memory=self._memory, offset=self._offset + offset, size=size)

    def free_memory(self) -> None:
        self.device.release(self._memory)

    def address(self, offset: int = 0) -> U64:
        return U64(self.describe()["address"] + offset)

    def storage(self, size: int = 0, offset: int = 0, dynamic: bool = False) -> Descriptor:
        kind = Type.DYNAMIC_STORAGE if dynamic else Type.STORAGE
        return self._descriptor(kind, size, offset)

    def uniform(self, size: int = 0, offset: int = 0, dynamic: bool = False) -> Descriptor:
        kind = Type.DYNAMIC_UNIFORM if dynamic else Type.UNIFORM
        return self._descriptor(kind, size, offset)

    def _descriptor(self, kind: Type, size: int, offset: int) -> Descriptor:
        size = size or self.size - offset
        return Descriptor(kind, self.id, offset=offset, range=size, buffer=self.id)

    @property
    def descriptor(self) -> Descriptor:
        return Descriptor(Type.STORAGE, self.id, buffer=self.id)

    def texels(
        self,
        name: str,
        count: int,
        storage: bool = False,
        format: Format = Format.R32_UINT,
        offset: int = 0,
    ) -> "Texels":
        return Texels(self, name, count * 4, storage, format, offset)

    def write(self, data: Data, offset: int = 0) -> None:
        self.device.send(
            "write", memory=self._memory, offset=self._offset + offset, data=pack(data)
        )

    def words(self, offset: int = 0, size: int = 0) -> list[int]:
        size = size or self._window - offset
        reply = self.device.ask(
            "read", memory=self._memory, offset=self._offset + offset, size=size
        )
        return _words(bytes.fromhex(reply))

    def expect(self, data: Data, offset: int = 0) -> None:
        wanted = _words(pack(data))
        found = self.words(offset, 4 * len(wanted))
        wrong = [
            f"word {offset // 4 + index} is {is_:#x}, not {should:#x}"
            for index, (is_, should) in enumerate(zip(found, wanted, strict=True))
            if is_ != should
        ]
        if wrong and self.device.expect.executes:
            raise Failure(f"{len(wrong)} wrong words: {'; '.join(wrong[:8])}")


class Texels(Object):
    """A buffer view."""

    def __init__(
        self, buffer: Buffer, name: str, size: int, storage: bool, format: Format, offset: int
    ):
        view = {"buffer": buffer.id, "format": format, "offset": offset, "range": size}
        super().__init__(buffer.device, "buffer_view", name=name, **view)
        kind = Type.STORAGE_TEXELS if storage else Type.UNIFORM_TEXELS
        self.descriptor = Descriptor(kind, self.id, **view)


class Sampler(Object):
    @property
    def descriptor(self) -> Descriptor:
        return Descriptor(Type.SAMPLER, sampler=self.id)


class Scene(Object):
    """The acceleration structure that player/rays.c describes."""

    def alias(self) -> "Scene":
        """Return another handle for the same memory."""
        return Scene(self.device, "alias_scene", source=self.id)

    @property
    def descriptor(self) -> Descriptor:
        return Descriptor(Type.SCENE, self.id)


class Image(Object):
    """The view of a square image."""

    def __init__(
        self, image: Object, name: str, format: Format, side: int, view: View, **more: int
    ):
        shape = {"format": format, "view": view, **more}
        super().__init__(image.device, "image_view", name=name, image=image.id, **shape)
        self.image, self.format, self.side = image, format, side

    def combined(self, sampler: Sampler | None) -> Descriptor:
        return Descriptor(Type.COMBINED, self.id, sampler.id if sampler else 0)

    def sampled(self) -> Descriptor:
        return Descriptor(Type.SAMPLED_IMAGE, self.id)

    def storage(self) -> Descriptor:
        return Descriptor(Type.STORAGE_IMAGE, self.id)
