# SPDX-License-Identifier: MIT
"""GLSL's types, and where their parts lie in memory."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Int:
    bits: int
    signed: bool = False

    @property
    def name(self) -> str:
        base = "int" if self.signed else "uint"
        return {1: "bool", 32: base}.get(self.bits, f"{base}{self.bits}_t")

    def wrap(self, value: int) -> int:
        bias = self.signed << self.bits - 1
        return (value + bias) % (1 << self.bits) - bias


BOOL, INT, UINT, INT64, UINT64 = Int(1), Int(32, True), Int(32), Int(64, True), Int(64)


@dataclass(frozen=True)
class Vector:
    element: Int
    length: int

    @property
    def name(self) -> str:
        return f"{'i' if self.element.signed else 'u'}{self.element.bits}vec{self.length}"


@dataclass(frozen=True)
class Array:
    element: "Type"
    length: int  # 0 for a runtime array
    owner: str = ""  # the variable that always indexes it, so that no invocations share an element

    @property
    def name(self) -> str:
        base, bracket, inner = self.element.name.partition("[")
        return f"{base}[{self.length or ''}]{bracket}{inner}"


@dataclass(frozen=True, eq=False)
class Struct:
    name: str
    members: dict[str, "Type"]


@dataclass(frozen=True, eq=False)
class Pointer:
    block: Struct
    align: int

    @property
    def name(self) -> str:
        return self.block.name

    def wrap(self, value: int) -> int:
        return UINT64.wrap(value)


Type = Int | Vector | Array | Struct | Pointer


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


class Layout:
    """The rules of "scalar" or of "std430"."""

    def __init__(self, name: str):
        self.name, self._padded = name, name == "std430"
        for method in "align", "size", "offsets", "leaves":
            setattr(self, method, functools.cache(getattr(self, method)))

    def align(self, kind: Type) -> int:
        match kind:
            case Vector(element, length) if self._padded:
                return self.size(element) * round_up(length, 2)
            case Vector() | Array():
                return self.align(kind.element)
            case Struct():
                return max(map(self.align, kind.members.values()))
        return self.size(kind)

    def stride(self, kind: Array | Vector) -> int:
        return round_up(self.size(kind.element), self.align(kind.element))

    def offsets(self, kind: Struct) -> dict[str, int]:
        offsets, end = {}, 0
        for name, member in kind.members.items():
            offsets[name] = round_up(end, self.align(member))
            end = offsets[name] + self.size(member)
        return offsets

    def size(self, kind: Type) -> int:
        match kind:
            case Int():
                return kind.bits // 8
            case Pointer():
                return 8
            case Vector():
                return self.extent(kind)
        return round_up(self.extent(kind), self.align(kind) if self._padded else 1)

    def extent(self, kind: Type) -> int:
        """The bytes up to the end of the last scalar."""
        return max((offset + self.size(leaf) for _, offset, leaf in self.leaves(kind)), default=0)

    def parts(self, kind: Type) -> Iterator[tuple[str | int, int, Type]]:
        """The name or index, offset and type of each member or element."""
        if isinstance(kind, Struct):
            for name, offset in self.offsets(kind).items():
                yield name, offset, kind.members[name]
        elif isinstance(kind, Array | Vector):
            for index in range(kind.length):
                yield index, index * self.stride(kind), kind.element

    def leaves(self, kind: Type) -> list[tuple[tuple[str | int, ...], int, Int | Pointer]]:
        """The path, offset and type of each scalar."""
        if isinstance(kind, Int | Pointer):
            return [((), 0, kind)]
        return [
            ((step, *path), start + offset, leaf)
            for step, start, part in self.parts(kind)
            for path, offset, leaf in self.leaves(part)
        ]
