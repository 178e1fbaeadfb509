# SPDX-License-Identifier: MIT
"""Invents what a shader works on: types, variables, buffers and their contents."""

from dataclasses import dataclass
from random import Random
from typing import Literal

import language as ast
from datatypes import UINT, Array, Int, Layout, Pointer, Struct, Type, Vector, round_up

COMMANDS = 3
KNOBS = 4  # the push constants that indices are made of

_PUSH_SIZE = 128
_GAP = 256  # buffers start at a multiple of it, and at least this far apart

# "add" is for what all invocations write, which only atomics can do without a race.
Use = Literal["read", "write", "add"]


@dataclass(frozen=True)
class Holding:
    """Something to access.  A buffer or a node ends in "items", of which count are in range."""

    root: ast.Memory | Pointer
    use: Use
    count: int = 0


class World:
    def __init__(self, rng: Random, dialect: ast.Dialect):
        self.rng, self.dialect = rng, dialect
        # How often a safe pattern gives way to its near miss.
        self.risk = rng.choice([0, 0.1, 0.25, 0.5])
        if rng.random() < 0.7:
            self.shape = ast.Shape("comp", rng.choice([1, 1, 3, 4, 8, 9]), rng.choice([1, 1, 2]))
        else:
            side = rng.choice([1, 2, 3, 3])
            self.shape = ast.Shape("frag", side, side)
        self.alone = self.shape.invocations == 1
        self.layout = Layout("std430" if dialect.opengl else rng.choice(["scalar", "std430"]))
        self.types: list[Struct | Pointer] = []
        self.memories: list[ast.Memory] = []
        self.heap: list[ast.Buffer] = []
        self._names = 0
        self._arena, self._pointers = bytearray(), []
        self._roots: dict[str, tuple[Pointer, list[int]]] = {}
        self.results = self._allocate(bytes(4 * COMMANDS * self.shape.invocations))

        makers = [self._variable, self._storage, self._uniform, self._nodes, self._cells]
        pointers = not dialect.opengl
        weights = [6, 6, 2 * (pointers and not dialect.counts), 3 * pointers, pointers]
        chosen = rng.choices(makers, weights, k=rng.randint(2, 4))
        self.holdings = [make() for make in chosen]
        self._add_push_constants()

    def misses(self) -> bool:
        return self.rng.random() < self.risk

    def name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    # Types and values

    def sized(self, bits: int, signed: bool = False) -> Int:
        return Int(32 if self.dialect.opengl else bits, signed)

    def scalar(self) -> Int:
        return self.sized(self.rng.choice([8, 16, 32, 32, 32, 32, 64]), self.rng.random() < 0.25)

    def length(self) -> int:
        return self.rng.choice([1, 2, 3, 4, 4, 5, 7, 8, 8, self.shape.width])

    def element(self, depth: int = 2) -> Type:
        rng = self.rng
        match rng.choice("sssvvtta" if depth == 2 else "ssssvvta" if depth else "sssv"):
            case "s":
                return self.scalar()
            case "v":
                return Vector(self.scalar(), rng.randint(2, 4))
            case "a":
                return Array(self.element(depth - 1), rng.randint(2, 3))
        members = {f"m{n}": self.element(depth - 1) for n in range(rng.randint(2, 3))}
        self.types.append(Struct(self.name("S"), members))
        return self.types[-1]

    def _small(self, scalars: int) -> Type:
        while len(self.layout.leaves(kind := self.element())) > scalars:
            pass
        return kind

    def content(self, kind: Type) -> bytearray:
        """Mostly small numbers, which make good indices.  Zero is left to blocked loads."""
        data = bytearray(self.rng.randbytes(self.layout.size(kind)))
        for _, offset, leaf in self.layout.leaves(kind):
            size = self.layout.size(leaf)
            if self.rng.random() < 0.7:
                data[offset : offset + size] = self.rng.randint(1, 9).to_bytes(size, "little")
        return data

    def _knob(self) -> int:
        rng = self.rng
        if rng.random() < 0.75:
            return rng.randint(0, 9)
        # Around these, a number turns negative or wraps, or does so once scaled or narrowed.
        edge = rng.choice([0, 0, 0, 1 << 7, 1 << 8, 1 << 16, 1 << 28, 1 << 29, 1 << 30, 1 << 31])
        return UINT.wrap(edge + rng.randint(-3, 2))

    # Variables

    def variable(self, space: str, kind: Type | None = None) -> ast.Memory:
        length = self.length()
        kind = kind or Array(self._small(max(16 // length, 2)), length)
        return ast.Memory(self.name(space), space, kind, bytes(self.content(kind)))

    def _variable(self) -> Holding:
        spaces = ["private", "constant"] + ["shared"] * 2 * (self.shape.stage == "comp")
        space = self.rng.choice(spaces)
        use, kind = "read" if space == "constant" else "write", None
        if space == "shared" and self.shape.width > 1:
            use = self.rng.choice(["read", "write"])
            if use == "write":
                kind = Array(Array(self.scalar(), self.rng.randint(2, 4)), self.shape.width, "lane")
        self.memories.append(self.variable(space, kind))
        return Holding(self.memories[-1], use)

    # Buffers

    def _allocate(self, content: bytes, size: int = 0) -> ast.Buffer:
        start = round_up(len(self._arena), _GAP) + _GAP * bool(self._arena)
        self._arena += b"\xee" * (start - len(self._arena)) + content + b"\xee" * 64
        return ast.Buffer(start, size or len(content))

    def _block(self, name: str, use: Use, length: int = 0) -> Struct:
        if use == "add":
            item = self.rng.choice([UINT, UINT, self.sized(64)])
        elif use == "write" and not self.alone:
            item = Array(self._small(2), self.shape.invocations, "id")
        else:
            item = self._small(12)
        header = {f"h{n}": self.element(1) for n in range(self.rng.choice([0, 0, 1, 2, 3]))}
        return Struct(self.name(name), header | {"items": Array(item, length)})

    def _fill(self, block: Struct, count: int, least: int = 1) -> ast.Buffer:
        """Return a buffer for count items.  It may end a little later, or on a miss earlier."""
        rng, layout = self.rng, self.layout
        item = block.members["items"].element
        whole = Struct("", block.members | {"items": Array(item, count + 1)})
        stride = layout.stride(block.members["items"])
        size = layout.extent(whole) - stride
        if self.misses() and rng.random() < 0.5:
            size -= rng.choice([1, 4, rng.randint(1, size)])
        elif not block.members["items"].length:
            size += rng.choice([0, 0, stride - 1, rng.randrange(stride)])
        return self._allocate(self.content(whole), max(size, least))

    def _bind(self, space: str, block: Struct, count: int, qualifier: str = "") -> ast.Memory:
        descriptors = 0 if self.dialect.opengl else self.rng.choice([0, 0, 0, 1, 2, 3, 4])
        array = f"[{self.rng.choice([descriptors, ''])}]" if descriptors else ""
        # llvmpipe takes a uniform buffer of less than four bytes for none.
        spare, least = (0, 4) if space == "uniform" else (1, 1)
        counts = [count + self.rng.randint(0, spare * bool(n)) for n in range(descriptors or 1)]
        buffers = tuple(self._fill(block, n, least) for n in counts)
        binding = 1 + sum(bool(memory.buffers) for memory in self.memories)
        name = self.name(space)
        self.memories.append(
            ast.Memory(name, space, block, b"", binding, buffers, array, qualifier)
        )
        return self.memories[-1]

    def _use(self) -> Use:
        return self.rng.choice(["read", "read", "write", "write", "write", "add"])

    def _storage(self) -> Holding:
        use, count = self._use(), self.length()
        qualifier = self.rng.choice(["", "restrict", "readonly" if use == "read" else "coherent"])
        return Holding(self._bind("storage", self._block("B", use), count, qualifier), use, count)

    def _uniform(self) -> Holding:
        count = self.length()
        block = self._block("U", "read", count + self.rng.choice([0, 0, 1, 8]))
        return Holding(self._bind("uniform", block, count), "read", count)

    # Pointers

    def _nodes(self) -> Holding:
        """A list with a buffer for each node.  The push constants point at its nodes."""
        rng, use, count = self.rng, self._use(), self.length()
        rest = self._block("Node", use)
        block = Struct(rest.name, {})
        pointer = Pointer(block, max(self.layout.align(rest), rng.choice([8, 16])))
        block.members.update(next=pointer, **rest.members)
        self.types.append(pointer)

        nodes = [self._fill(block, count, 8) for _ in range(rng.randint(2, 3))]
        self.heap += nodes
        starts = [node.start for node in nodes]
        if self.misses():
            starts.append(starts[-1] + round_up(nodes[-1].size, pointer.align))
        for node, following in zip(nodes, [*starts[1:], 0], strict=False):
            self._arena[node.start : node.start + 8] = following.to_bytes(8, "little")
            self._pointers += [node.start] * bool(following)
        self._roots[pointer.name.lower()] = pointer, starts
        return Holding(pointer, use, count)

    def _cells(self) -> Holding:
        """A pointer to the first of several cells, which a shader reaches by adding to it."""
        use, count = self._use(), self.length()
        items = self._block("", use).members["items"]
        block = Struct(self.name("Cell"), {"value": items.element})
        pointer = Pointer(block, self.layout.align(block))
        self.types.append(pointer)
        self.heap.append(self._fill(Struct("", {"items": items}), count))
        self._roots[pointer.name.lower()] = pointer, [self.heap[-1].start]
        return Holding(pointer, use, count)

    def _add_push_constants(self) -> None:
        rng = self.rng
        members = {"command": UINT} | {f"k{n}": UINT for n in range(KNOBS)}
        members |= {name: pointer for name, (pointer, _) in self._roots.items()}
        block = Struct("Push", members | {"items": Array(self._small(4), self.length())})
        if self.layout.size(block) > _PUSH_SIZE or rng.random() < 0.7 or self.dialect.opengl:
            block = Struct("Push", members)
        self.push = ast.Memory("push", "push", block)
        self.memories.append(self.push)
        if "items" in block.members:
            self.holdings.append(Holding(self.push, "read", block.members["items"].length))

        offsets, self.commands = self.layout.offsets(block), []
        for command in range(COMMANDS):
            data = self.content(block)
            values = {"command": command} | {f"k{n}": self._knob() for n in range(KNOBS)}
            for name, (_, starts) in self._roots.items():
                skew = rng.choice([1, 2, 4, 8]) if self.misses() and rng.random() < 0.4 else 0
                values[name] = rng.choice(starts) + skew
            for name, value in values.items():
                size = self.layout.size(members[name])
                data[offsets[name] : offsets[name] + size] = value.to_bytes(size, "little")
            data += bytes(-len(data) % 4)
            self.commands.append(ast.Data(bytes(data), tuple(offsets[x] for x in self._roots)))

    def program(self, functions: list[ast.Function]) -> ast.Program:
        arena = self._arena + bytes(-len(self._arena) % 4)
        return ast.Program(
            self.dialect,
            self.shape,
            self.layout,
            tuple(self.types),
            tuple(self.memories),
            tuple(self.heap),
            self.results,
            ast.Data(bytes(arena), tuple(self._pointers)),
            tuple(self.commands),
            tuple(functions),
        )
