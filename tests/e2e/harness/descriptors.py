# SPDX-License-Identifier: MIT
"""Descriptors, and sets whose layout follows from their contents."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, Protocol

from .device import Device, Object
from .process import Argument

WHOLE_SIZE = 2**64 - 1

_BATCH = 64  # the player's longest list
_AFTER_BIND, _PARTIALLY_BOUND, _VARIABLE_COUNT = 0x1, 0x4, 0x8
_PUSH_LAYOUT, _AFTER_BIND_LAYOUT, _BUFFER_LAYOUT = 0x1, 0x2, 0x10
_EMBEDDED_LAYOUT = _BUFFER_LAYOUT | 0x20
_DESCRIPTOR_BUFFER = {"size": 16384, "usage": 0x400000}


class Type(IntEnum):
    """VkDescriptorType"""

    SAMPLER = 0
    COMBINED = 1
    SAMPLED_IMAGE = 2
    STORAGE_IMAGE = 3
    UNIFORM_TEXELS = 4
    STORAGE_TEXELS = 5
    UNIFORM = 6
    STORAGE = 7
    DYNAMIC_UNIFORM = 8
    DYNAMIC_STORAGE = 9
    INLINE = 1000138000
    SCENE = 1000150000
    MUTABLE = 1000351000


@dataclass(frozen=True)
class Descriptor:
    """One without a resource is a null descriptor."""

    type: Type
    resource: int = 0
    sampler: int = 0
    offset: int = 0
    range: int = WHOLE_SIZE
    # For descriptor buffers, which take a buffer and a format in place of a view.
    buffer: int = 0
    format: int = 0

    @property
    def descriptor(self) -> "Descriptor":
        return self


class Resource(Protocol):
    @property
    def descriptor(self) -> Descriptor: ...


@dataclass(frozen=True)
class Inline:
    """An inline uniform block."""

    data: bytes


@dataclass
class Array:
    """A binding.  An element that is None, or that the list does not reach, is not written."""

    elements: Sequence[Resource | None]
    count: int = 0  # in the layout, if that has more than the list
    type: Type | None = None  # if the elements do not tell
    partial: bool = False
    after_bind: bool = False
    variable: bool = False  # the set is allocated with as many as the list has
    immutable: Object | None = None  # the sampler of every element

    def __post_init__(self) -> None:
        self.count = self.count or len(self.elements)
        if self.type is None:
            self.type = next(element for element in self.elements if element).descriptor.type

    @property
    def flags(self) -> int:
        flags = self.partial * _PARTIALLY_BOUND | self.after_bind * _AFTER_BIND
        return flags | self.variable * _VARIABLE_COUNT


Binding = Resource | Array | Inline | None
Method = Literal["write", "template", "push", "push template", "buffer", "embedded"]
_Writes = Sequence[tuple[int, int, Descriptor]]


def _as_array(binding: Resource | Array | Inline) -> Array:
    if isinstance(binding, Inline):
        return Array([Descriptor(Type.INLINE)], count=len(binding.data))
    return binding if isinstance(binding, Array) else Array([binding])


def _shape(arrays: Sequence[Array]) -> dict[str, Argument]:
    return {
        "types": [array.type or 0 for array in arrays],
        "counts": [array.count for array in arrays],
    }


class Set:
    """Bindings are numbered by their place in the list, and None leaves a number out."""

    def __init__(self, device: Device, bindings: Sequence[Binding], via: Method = "write"):
        self.device, self.via = device, via
        self._inline = b"".join(item.data for item in bindings if isinstance(item, Inline))
        self._arrays = {number: _as_array(item) for number, item in enumerate(bindings) if item}
        arrays = self._arrays.values()
        after_bind = any(array.after_bind for array in arrays)

        flags = {"push": _PUSH_LAYOUT, "push template": _PUSH_LAYOUT, "buffer": _BUFFER_LAYOUT}
        flags["embedded"] = _EMBEDDED_LAYOUT
        self.layout = device.create(
            "set_layout",
            flags=flags.get(via, after_bind * _AFTER_BIND_LAYOUT),
            bindings=list(self._arrays),
            binding_flags=[array.flags for array in arrays],
            samplers=[array.immutable.id if array.immutable else 0 for array in arrays],
            **_shape(list(arrays)),
        )
        self._contents = [
            (number, index, element.descriptor)
            for number, array in self._arrays.items()
            for index, element in enumerate(array.elements)
            if element
        ]

        if via == "buffer":
            self._memory = device.create("memory", **_DESCRIPTOR_BUFFER)
            self.id = device.create("buffer", memory=self._memory, **_DESCRIPTOR_BUFFER)
            self._write(self._contents)
        elif via in ("write", "template"):
            filled = [array for array in arrays if array.count]
            self.id = device.create("pool", after_bind=after_bind, **_shape(filled))
            self.reallocate()
            self._write(self._contents)

    def reallocate(self) -> None:
        """Reset the set's pool, and allocate the set again with nothing written."""
        count = sum(len(array.elements) for array in self._arrays.values() if array.variable)
        self.device.send("allocate_set", id=self.id, set_layout=self.layout, variable_count=count)

    def write(self, binding: int, resource: Resource, element: int = 0) -> None:
        self._write([(binding, element, resource.descriptor)])

    def copy(self, to: tuple[int, int], source: "Set", at: tuple[int, int], count: int = 1) -> None:
        """Copy descriptors from another set.  Places are (binding, element)."""
        self.device.send(
            "copy_descriptors", target=[self.id, *to], source=[source.id, *at], count=count
        )

    def destroy(self) -> None:
        self.device.release(self.id)
        self.device.release(self.layout)

    def _write(self, writes: _Writes) -> None:
        if self.via != "buffer":
            for start in range(0, len(writes), _BATCH):
                self._update(writes[start : start + _BATCH], set=self.id)
            return
        for binding, element, descriptor in writes:
            self.device.send(
                "get_descriptor",
                memory=self._memory,
                set_layout=self.layout,
                binding=binding,
                element=element,
                type=descriptor.type,
                resource=descriptor.resource,
                buffer=descriptor.buffer,
                offset=descriptor.offset,
                range=descriptor.range,
                format=descriptor.format,
            )

    def _update(self, writes: _Writes, **where: Argument) -> None:
        bindings, elements, descriptors = zip(*writes, strict=True)
        self.device.send(
            "update",
            template=self.via.endswith("template"),
            set_layout=self.layout,
            bindings=bindings,
            elements=elements,
            types=[descriptor.type for descriptor in descriptors],
            resources=[descriptor.resource for descriptor in descriptors],
            samplers=[descriptor.sampler for descriptor in descriptors],
            offsets=[descriptor.offset for descriptor in descriptors],
            ranges=[descriptor.range for descriptor in descriptors],
            data=self._inline,
            **where,
        )

    def record_bind(self, offsets: Sequence[int], **where: Argument) -> None:
        """Bind or push the set.  where names the command buffer, bind point, layout and index."""
        if self.via == "buffer":
            self.device.send("bind_descriptor_buffer", buffer=self.id, **where)
        elif self.via == "embedded":
            self.device.send("bind_embedded_samplers", **where)
        elif self.via.startswith("push"):
            self._update(self._contents, **where)
        else:
            self.device.send("bind_set", set=self.id, offsets=offsets, **where)
