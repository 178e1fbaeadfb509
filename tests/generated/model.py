# SPDX-License-Identifier: MIT
"""Predicts a program's output and findings by running one invocation after another.

It follows docs/checks.md and knows nothing of how the checks are compiled.
"""

import operator
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import glsl
import language as ast
from datatypes import INT, UINT, UINT64, Int, Pointer, round_up

# Mesa's optimizer runs out of memory on a hash that unrolls to 1,400 steps, feature on or off.
_MAX_STEPS = 1000

_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "min": min,
    "max": max,
    "abs": abs,
    "clamp": lambda value, low, high: min(max(value, low), high),
    "cast": lambda value: value,
    "nonuniformEXT": lambda value: value,
}


class Undefined(Exception):
    """The program has no one right result, or takes too long."""


class Site(NamedTuple):
    command: int
    statement: ast.Statement
    place: ast.Place
    access: str
    check: str


class Fault(NamedTuple):
    """One access that failed, and each set of fields that would describe it."""

    invocation: tuple[int, ...]
    descriptions: list[dict[str, int]]


@dataclass
class Work:
    """What one statement has done, in all invocations and commands."""

    hits: int = 0  # for a loop, how often it tested its condition
    arms: Counter[int] = field(default_factory=Counter)
    # Those that reach a buffer, by place and access.  The results have no place.
    accesses: Counter[tuple[ast.Place | None, str]] = field(default_factory=Counter)


@dataclass
class Prediction:
    arena: bytearray
    pixels: list[list[int]] = field(default_factory=list)
    faults: dict[Site, list[Fault]] = field(default_factory=lambda: defaultdict(list))
    work: dict[ast.Statement, Work] = field(default_factory=lambda: defaultdict(Work))


class _Sharing:
    """Finds races among the invocations of one command."""

    def __init__(self) -> None:
        self._users: dict[tuple[int, int], set[tuple[int, str]]] = defaultdict(set)

    def touch(self, data: bytearray, span: range, invocation: int, access: str) -> None:
        for offset in span:
            users = self._users[id(data), offset]
            if (invocation, access) in users:
                continue
            if any(who != invocation and (how != access or how == "store") for who, how in users):
                raise Undefined("a race")
            users.add((invocation, access))


@dataclass
class _Command:
    program: ast.Program
    base: int
    number: int
    prediction: Prediction
    granule: int
    sharing: _Sharing = field(default_factory=_Sharing)
    push_indices: dict[ast.Place, list[tuple[int, int]]] = field(default_factory=dict)

    def usable(self, buffer: ast.Buffer) -> int:
        return round_up(buffer.size, self.granule)


class _Invocation:
    def __init__(self, command: _Command, number: int, storage: dict[ast.Memory, bytearray]):
        self.command, self.number, self.storage = command, number, storage
        self.program, self.layout = command.program, command.program.layout
        self.arena = command.prediction.arena
        row, lane = divmod(number, self.program.shape.width)
        self.is_compute = self.program.shape.stage == "comp"
        self.is_opengl = self.program.dialect.opengl
        self.name = (number, 0) if self.is_compute else (lane, row)
        self.values = {ast.ID: number, ast.LANE: lane, ast.HASH: number}
        self.statement: Any = None
        self.pixel: int | None = None
        self.steps = 0

    @property
    def work(self) -> Work:
        return self.command.prediction.work[self.statement]

    def take(self, arm: int) -> int:
        self.work.arms[arm] += 1
        return arm

    # Memory

    def fail(self, place: ast.Place, access: str, check: str, *fields: dict[str, int]) -> None:
        site = Site(self.command.number, self.statement, place, access, check)
        self.command.prediction.faults[site].append(Fault(self.name, list(fields)))

    def walk(self, place: ast.Place) -> tuple[int, list[tuple[int, int]], int]:
        """Return the offset, each index with its array's length, and the OR of all steps' sizes."""
        root = place.root
        kind = root.type if isinstance(root, ast.Memory) else root.type.block
        offset, indices, bits = 0, [], 0
        for step in place.steps:
            if isinstance(step, str):
                size, index, kind = self.layout.offsets(kind)[step], 1, kind.members[step]
            else:
                size, index = self.layout.stride(kind), INT.wrap(self.evaluate(step))
                indices.append((index, kind.length))
                kind = kind.element
            offset += index * size
            bits |= size
        return offset, indices, bits

    def locate(self, place: ast.Place, *accesses: str) -> tuple[bytearray, int] | None:
        """Return where the place is, or note its faults and return None."""
        offset, indices, bits = self.walk(place)
        size, root = self.layout.extent(place.type), place.root
        negative = any(index < 0 for index, _ in indices)
        outside = [{"index": i, "limit": n} for i, n in indices if n and not 0 <= i < n]
        data, faults = self.arena, {}
        is_pushed = isinstance(root, ast.Memory) and root.space == "push"
        if not isinstance(root, ast.Memory) or root.buffers or (is_pushed and self.is_opengl):
            self.work.accesses.update((place, access) for access in accesses)

        if not isinstance(root, ast.Memory):
            address = UINT64.wrap(self.evaluate(root) + offset)
            offset = address - self.command.base
            fields = [{"address": address, "size": size}]
            # An atomic declares no alignment, and needs only its own.
            bits = size if "atomic" in accesses else bits | root.type.align
            if address % (bits & -bits):
                if isinstance(place.type, Pointer) and address % size == 0:
                    raise Undefined("glslang 16 declares less alignment for a pointer than 15")
                faults["address-alignment"] = fields
            if negative or not self.is_in_heap(offset, size):
                faults["address-bounds"] = fields
        elif root.buffers:
            element = INT.wrap(self.evaluate(place.descriptor)) if place.descriptor else 0
            where = {"set": 0, "binding": root.binding}
            if not 0 <= element < len(root.buffers):
                faults["descriptor-index"] = [
                    {"index": element, "limit": len(root.buffers), **where}
                ]
            elif negative or offset + size > self.command.usable(root.buffers[element]):
                fields = {"offset": INT.wrap(offset), "limit": root.buffers[element].size}
                faults["buffer-bounds"] = [{**fields, "size": size, **where}]
            else:
                offset += root.buffers[element].start
        else:
            data = self.storage[root]
            if root.space == "push" and self.program.shape.invocations > 1:
                self.keep_uniform(place, indices)
            if outside:
                faults["array-bounds"] = outside

        for access in accesses:
            for check, descriptions in faults.items():
                self.fail(place, access, check, *descriptions)
        if faults:
            return None
        if outside:
            raise Undefined("an index leaves its array, but not its buffer")
        if data is self.arena or root.space == "shared":
            self.command.sharing.touch(
                data, range(offset, offset + size), self.number, accesses[-1]
            )
        return data, offset

    def keep_uniform(self, place: ast.Place, indices: list[tuple[int, int]]) -> None:
        """Vulkan wants push constants' indices dynamically uniform.  This asks a little more."""
        if self.command.push_indices.setdefault(place, indices) != indices:
            raise Undefined("an index of push constants differs between invocations")

    def is_in_heap(self, offset: int, size: int) -> bool:
        def is_in(buffers: Any) -> bool:
            return any(x.start <= offset <= x.start + x.size - size for x in buffers)

        bound = [buffer for memory in self.program.memories for buffer in memory.buffers]
        if is_in([*bound, self.program.results]):
            raise Undefined("a pointer reaches a buffer that it was not meant for")
        return is_in(self.program.heap)

    def read(self, kind: Any, where: tuple[bytearray, int] | None) -> list[int]:
        leaves = self.layout.leaves(kind)
        if not where:
            return [0] * len(leaves)
        data, start = where
        return [
            leaf.wrap(int.from_bytes(data[start + at :][: self.layout.size(leaf)], "little"))
            for _, at, leaf in leaves
        ]

    def write(self, kind: Any, where: tuple[bytearray, int] | None, values: list[int]) -> None:
        if where:
            data, start = where
            for (_, at, leaf), value in zip(self.layout.leaves(kind), values, strict=True):
                size = self.layout.size(leaf)
                data[start + at : start + at + size] = (value % 256**size).to_bytes(size, "little")

    def load(self, place: ast.Place) -> list[int]:
        return self.read(place.type, self.locate(place, "load"))

    def update(self, place: ast.Place, name: str, value: int, *accesses: str) -> int:
        where = self.locate(place, *accesses)
        (old,) = self.read(place.type, where)
        self.write(place.type, where, [_OPERATIONS[name](old, value)])
        return old

    # Expressions

    def evaluate(self, it: ast.Expression) -> int:
        match it:
            case ast.Const():
                return it.value
            case ast.Var():
                return self.values[it]
            case ast.Load():
                return self.load(it.place)[0]
            case ast.Length(memory):
                room = self.command.usable(memory.buffers[0])
                room -= self.layout.offsets(memory.type)["items"]
                if room < 0:
                    raise Undefined("the length of an array that starts outside its range")
                return room // self.layout.stride(memory.type.members["items"])
            case ast.Op("select", _, (condition, then, otherwise)):
                return self.evaluate(then if self.evaluate(condition) else otherwise)
            case ast.Op("&&", _, (first, second)):
                return self.evaluate(first) and self.evaluate(second)
            case ast.Op("||", _, (first, second)):
                return self.evaluate(first) or self.evaluate(second)

        values = [self.evaluate(argument) for argument in it.arguments]
        if it.name in ("/", "%") and (values[0] < 0 or values[1] <= 0):
            raise Undefined("a division of or by a number that is not positive")
        if it.name in ("<<", ">>") and not 0 <= values[1] < it.type.bits:
            raise Undefined("an oversized shift")
        if it.name == "clamp" and values[1] > values[2]:
            raise Undefined("a clamp to nothing")
        return it.type.wrap(_OPERATIONS[it.name](*values))

    # Statements.  Each returns the word of the jump that ended it, if one did.

    def run_block(self, block: ast.Block) -> str | None:
        for statement in block:
            if jump := self.run(statement):
                return jump
        return None

    def enter(self, statement: ast.Statement) -> None:
        self.statement = statement
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise Undefined("too many steps")

    def run(self, it: ast.Statement) -> str | None:
        self.enter(it)
        self.work.hits += not isinstance(it, ast.Loop)
        match it:
            case ast.Assign():
                self.values[it.variable] = self.evaluate(it.value)
            case ast.Store(place, value, ""):
                is_scalar = isinstance(place.type, Int | Pointer)
                values = [self.evaluate(value)] if is_scalar else self.load(value.place)
                self.write(place.type, self.locate(place, "store"), values)
            case ast.Store():
                self.update(it.place, it.operator, self.evaluate(it.value), "load", "store")
            case ast.Atomic():
                old = self.update(it.place, "+", self.evaluate(it.value), "atomic")
                if it.result:
                    self.values[it.result] = old
            case ast.If():
                return self.run_block(it.then if self.test(it.condition) else it.otherwise)
            case ast.Loop():
                return self.run_loop(it)
            case ast.Switch():
                jump = self.run_block(sum(it.cases[self.take(self.evaluate(it.selector)) :], ()))
                return None if jump == "break" else jump
            case ast.Jump():
                return it.word
            case ast.Call():
                if self.call(it.function, [self.evaluate(x) for x in it.arguments]) == "discard":
                    return "discard"
                self.values[it.result] = self.values[ast.HASH]
            case ast.Output():
                self.pixel = self.values[ast.HASH]
                if self.is_compute:
                    word = self.command.number * self.program.shape.invocations + self.number
                    where = self.arena, self.program.results.start + 4 * word
                    self.write(UINT, where, [self.pixel])
                    self.work.accesses[None, "store"] += 1
                    self.work.accesses[None, "load"] += self.is_opengl
        return None

    def test(self, condition: ast.Expression) -> bool:
        self.work.hits += isinstance(self.statement, ast.Loop)
        return self.take(not self.evaluate(condition)) == 0

    def run_loop(self, loop: ast.Loop) -> str | None:
        goes_on = loop.tests_last or self.test(loop.condition)
        while goes_on:
            jump = self.run_block(loop.body)
            if jump not in (None, "continue"):
                return None if jump == "break" else jump
            self.enter(loop)
            self.values[loop.step.variable] = self.evaluate(loop.step.value)
            goes_on = self.test(loop.condition)
        return None

    def call(self, name: str, arguments: list[int]) -> str | None:
        """Nothing recurses, so all variables can share one table."""
        function = next(x for x in self.program.functions if x.name == name)
        self.values.update(zip(function.parameters, arguments, strict=True))
        self.storage.update((x, bytearray(x.initial)) for x in function.arrays)
        return self.run_block(function.variables + function.body)

    def run_main(self) -> int | None:
        """Return the pixel, or None if it was discarded."""
        if self.call("main", []) == "discard":
            return None
        if self.pixel is None and not self.is_compute:
            raise Undefined("a pixel without a colour")
        return self.pixel


def predict(program: ast.Program, base: int, granule: int) -> Prediction:
    """base is the arena's address.  A shader that asks for a length has its ranges rounded up."""
    granule = granule if ".length()" in glsl.write(program)[0] else 1
    prediction, shape = Prediction(program.arena.at(base)), program.shape

    def fresh(*spaces: str) -> dict[ast.Memory, bytearray]:
        return {x: bytearray(x.initial) for x in program.memories if x.space in spaces}

    for number, constants in enumerate(program.commands):
        command = _Command(program, base, number, prediction, granule)
        push = dict.fromkeys(fresh("push"), constants.at(base))
        groups = [fresh("shared") for _ in range(shape.height)]
        pixels = []
        for index in range(shape.invocations):
            storage = push | groups[index // shape.width] | fresh("private", "constant")
            pixels.append(_Invocation(command, index, storage).run_main() or 0)
        prediction.pixels.append(pixels)
    return prediction
