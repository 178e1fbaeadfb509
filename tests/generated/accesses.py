# SPDX-License-Identifier: MIT
"""Invents indices, and the loads, stores and atomics that use them."""

from collections.abc import Callable
from dataclasses import dataclass

import language as ast
from datatypes import INT, INT64, UINT, UINT64, Array, Int, Pointer, Struct, Type, Vector, round_up
from language import HASH, ID, LANE, Const, Expression, Load, Place, cast, op, select
from world import KNOBS, Holding, Use, World


@dataclass(frozen=True)
class Target:
    """One dimension of something, whose indices from 0 to length - 1 are in range."""

    at: Callable[[Expression], Place]
    length: int
    use: Use
    queried: Expression | None = None  # the length, as the shader can ask for it


class Accesses:
    """Writes the accesses of one function, and collects the variables that they need."""

    def __init__(self, world: World):
        self.world, self.rng, self.misses = world, world.rng, world.misses
        self.variables: list[ast.Assign] = []
        self.arrays: list[ast.Memory] = []
        self.holdings = list(world.holdings)
        self.numbers: list[ast.Var] = []
        self.pointers: dict[Pointer, ast.Var] = {}
        self.count = 0
        if self.rng.random() < 0.5:
            self.arrays.append(world.variable("local"))
            self.holdings.append(Holding(self.arrays[0], "write"))

    def declare(self, kind: Int | Pointer, value: Expression | None = None) -> ast.Var:
        is_pointer = isinstance(kind, Pointer)
        variable = ast.Var(self.world.name("p" if is_pointer else "v"), kind)
        value = value or (self.root(kind) if is_pointer else Const(kind, 0))
        self.variables.append(ast.Assign(variable, value))
        return variable

    def pushed(self, name: str) -> Load:
        return Load(Place(self.world.push, (name,)))

    def root(self, kind: Pointer) -> Load:
        return self.pushed(kind.name.lower())

    def pointer(self, kind: Pointer) -> ast.Var:
        if kind not in self.pointers:
            self.pointers[kind] = self.declare(kind)
        return self.pointers[kind]

    # Numbers

    def knob(self) -> Load:
        return self.pushed(f"k{self.rng.randrange(KNOBS)}")

    def number(self) -> Expression:
        """A uint that the compiler cannot know, usually a small one.  It has no site."""
        rng = self.rng
        if self.numbers and rng.random() < 0.3:
            return cast(UINT, rng.choice(self.numbers))
        return rng.choice(
            [
                self.knob,
                self.knob,
                lambda: op(rng.choice("+-^"), self.knob(), rng.choice([ID, LANE])),
                lambda: op(rng.choice("+-"), rng.choice([ID, LANE]), rng.randint(0, 2)),
                lambda: op(">>", HASH, rng.choice([0, 28, 29])),
                lambda: op("&", HASH, 7),
            ]
        )()

    def value(self, kind: Int) -> Expression:
        """Arithmetic in any bit size."""
        mixed = cast(self.world.scalar(), op("+", HASH, self.rng.randint(1, 99)))
        if self.rng.random() < 0.5:
            mixed = op(self.rng.choice(["+", "-", "*", "^", "|", "min"]), mixed, self.number())
        return cast(kind, mixed)

    def condition(self) -> Expression:
        rng = self.rng
        if rng.random() < 0.4:
            return op(rng.choice(["==", "!="]), op("&", self.number(), rng.choice([1, 2, 3])), 0)
        return op(rng.choice(ast.COMPARISONS), self.number(), rng.randint(1, 6))

    def index(self, length: int, miss: bool, x: Expression | None = None) -> Expression:
        """An index that a compiler could prove to be below the length, or one that looks so."""
        rng = self.rng
        x, last = x or self.number(), length - 1
        signed, narrow = cast(INT, x), cast(self.world.sized(rng.choice([8, 16])), x)
        bits, part = length.bit_length() - 1, rng.randint(0, last)
        mask = (1 << bits) - 1
        top = last + miss
        either = [
            lambda: op("min", x, top),
            lambda: op("%", x, top + 1),
            lambda: op("&", x, top),
            lambda: op("&", signed, mask * 2 + 1 if miss else mask),
            lambda: op("clamp", signed, 0, top),
            lambda: op("max", op("min", signed, last), -miss),
            lambda: op("+", op("min", x, top - part), part),
            lambda: op("-", Const(UINT, last), op("min", x, top)),
            lambda: op("-", op("clamp", x, 1 - miss, length), 1),
            lambda: op("+", op("*", op("min", x, top // 2), 2), top % 2),
            lambda: op("|", op("<<", op("min", x, top // 2), 1), top % 2),
            lambda: op("/", op("min", x, 3 * length - 1 + miss), 3),
            lambda: op(">>", op("min", x, 2 * length - 1 + miss), 1),
            lambda: cast(UINT, op("min", narrow, top)),
            lambda: cast(UINT, op("min", cast(self.world.sized(64), x), top)),
            lambda: select(op("<=", self.number(), 3), op("min", x, top), Const(UINT, part)),
        ]
        if bits + miss:
            # The factor divides 2^32 - 1.  Mesa's own range analysis is wrong about most others.
            either.append(lambda: op(">>", op("*", x, 0x33333333), 32 - bits - miss))
        if not isinstance(x, Load | ast.Op) or rng.random() < 0.5:
            y = self.number()
            either.append(lambda: select(op("<=" if miss else "<", y, length), y, Const(UINT, 0)))
        only_misses = [
            lambda: x,
            lambda: signed,
            lambda: op("min", signed, last),
            lambda: op("min", op("abs", signed), last),
            lambda: op(">>", signed, 31 - max(bits - 1, 0)),
            lambda: cast(INT, op("min", cast(self.world.sized(8, True), x), last)),
            lambda: op("+", op("min", x, last), 1 << rng.randint(28, 31)),
        ]
        return rng.choice(either + only_misses * miss)()

    def any_index(self, target: Target) -> Expression:
        rng, miss = self.rng, self.misses()
        if target.queried and rng.random() < 0.3:
            last = op("-", cast(UINT, target.queried), 1 - miss)
            return rng.choice([last, op("min", self.number(), last)])
        if rng.random() < 0.1 and self.world.shape.width <= target.length + miss:
            return LANE
        if rng.random() < 0.15:
            # Only the optimizer sees that it is constant: glslang would refuse a bad one.
            value = rng.choice([target.length, -1]) if miss else target.length - 1
            return self.declare(INT, Const(INT, value))
        if rng.random() < 0.15 and (other := self.target()).use != "add":
            return self.index(target.length, miss, self.load(other, self.any_index(other)))
        return self.index(target.length, miss)

    # Places

    def step(self, place: Place) -> Place:
        """Go one level further in.  Only a variable's inner indices are checked, so may miss."""
        kind, root = place.type, place.root
        if isinstance(kind, Struct):
            return place.then(self.rng.choice([name for name in kind.members if name != "next"]))
        if isinstance(kind, Array) and kind.owner:
            return place.then(ID if kind.owner == "id" else LANE)
        is_variable = isinstance(root, ast.Memory) and not root.buffers
        if self.rng.random() < 0.6:
            return place.then(Const(INT, self.rng.randrange(kind.length)))
        return place.then(self.index(kind.length, is_variable and self.misses()))

    def descend(self, place: Place, whole: bool = False) -> Place:
        """Go on to a scalar, or stop at anything that is the invocation's alone to copy."""
        while not isinstance(kind := place.type, Int):
            is_shared = isinstance(kind, Array) and kind.owner
            if whole and not is_shared and len(self.world.layout.leaves(kind)) <= 8:
                break
            place = self.step(place)
        return place

    def descriptor(self, index: Expression) -> Expression:
        is_uniform = isinstance(index, Const) or (self.world.alone and self.rng.random() < 0.5)
        return index if is_uniform else op("nonuniformEXT", index)

    def block(self, holding: Holding) -> Place:
        root = holding.root
        if isinstance(root, Pointer):
            return Place(self.pointer(root))
        if not root.array:
            return Place(root)
        if self.rng.random() < 0.3:
            return Place(root, (), Const(INT, self.rng.randrange(len(root.buffers))))
        return Place(root, (), self.descriptor(self.index(len(root.buffers), self.misses())))

    def cells(self, holding: Holding) -> Target:
        kind = holding.root
        stride = round_up(self.world.layout.size(kind.block), kind.align)
        start = cast(UINT64, self.pointer(kind))

        def at(index: Expression) -> Place:
            address = op("+", start, op("*", cast(INT64, index), stride))
            return Place(cast(kind, address), ("value",))

        return Target(at, holding.count, holding.use)

    def target(self, holding: Holding | None = None) -> Target:
        rng = self.rng
        holding = holding or rng.choice(self.holdings)
        root, use = holding.root, holding.use
        if isinstance(root, Pointer) and "value" in root.block.members:
            return self.cells(holding)

        if not holding.count:
            place = Place(root)
            if root.type.owner:
                place = self.step(place)
            inner = place.then(self.index(place.type.length, False))
            if isinstance(inner.type, Array | Vector) and rng.random() < 0.4:
                place = inner
            return Target(place.then, place.type.length, use)

        if isinstance(root, ast.Memory) and root.array and rng.random() < 0.5:
            steps = "items", self.index(holding.count, False)
            return Target(lambda i: Place(root, steps, self.descriptor(i)), len(root.buffers), use)
        can_ask = isinstance(root, ast.Memory) and root.space == "storage" and not root.array
        queried = ast.Length(root) if can_ask else None
        return Target(self.block(holding).then("items").then, holding.count, use, queried)

    # Accesses

    def load(self, target: Target, index: Expression) -> Expression:
        self.count += 1
        return cast(UINT, Load(self.descend(target.at(index))))

    def absorb(self, *values: Expression) -> ast.Assign:
        total = op("*", HASH, 31)
        for value in values:
            if value.type.bits == 64:
                value = op("%", cast(UINT64, value), 0xFFFFFFFB)
            total = op("+", op("*", total, 3) if len(values) > 1 else total, value)
        return ast.Assign(HASH, total)

    def absorb_all(self, memory: ast.Memory) -> ast.Assign:
        place = self.step(Place(memory)) if getattr(memory.type, "owner", "") else Place(memory)
        paths = [path for path, _, _ in self.world.layout.leaves(place.type)]
        steps = [[x if isinstance(x, str) else Const(INT, x) for x in path] for path in paths]
        return self.absorb(*(Load(place.then(*path)) for path in steps))

    def temporary(self, kind: Type) -> ast.Memory:
        self.arrays.append(self.world.variable("local", kind))
        return self.arrays[-1]

    def access(self, place: Place, use: Use) -> list[ast.Statement]:
        rng = self.rng
        self.count += 1
        place = self.descend(place, whole=use != "add" and rng.random() < 0.3)
        kind, writes = place.type, use != "read" and rng.random() < 0.55

        if not isinstance(kind, Int):
            copy = self.temporary(kind)
            if writes:
                return [ast.Store(place, Load(Place(copy)))]
            part = self.absorb(Load(self.descend(Place(copy))))
            return [ast.Store(Place(copy), Load(place)), rng.choice([part, self.absorb_all(copy)])]

        if use == "add":
            return [ast.Atomic(place, self.value(kind), None)]
        if not writes:
            if rng.random() < 0.1:
                return [ast.Assign(self.declare(kind), Load(place))]  # which nothing reads
            return [self.absorb(Load(place))]
        is_memory = not isinstance(place.root, ast.Memory) or place.root.space in (
            "storage",
            "shared",
        )
        if is_memory and kind.bits == 32 and rng.random() < 0.25:
            old = self.declare(kind)
            return [ast.Atomic(place, self.value(kind), old), self.absorb(old)]
        return [ast.Store(place, self.value(kind), rng.choice(["", "", "", "+", "^"]))]
