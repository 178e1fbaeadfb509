# SPDX-License-Identifier: MIT
"""The syntax tree of a generated shader, and the data that it runs on."""

from dataclasses import dataclass
from typing import Literal

from datatypes import BOOL, INT, UINT, Int, Layout, Pointer, Struct, Type

# Nodes are told apart by identity: two equal loads are two sites.
node = dataclass(frozen=True, eq=False)

# All buffers lie in one allocation, so that the model knows what every address holds.
ARENA_SIZE = 1 << 15


@node
class Buffer:
    start: int
    size: int


@node
class Memory:
    """A variable that is reached through a Place."""

    name: str
    space: Literal["local", "private", "constant", "shared", "push", "uniform", "storage"]
    type: Type
    initial: bytes = b""  # of a variable in the shader
    binding: int = 0
    buffers: tuple[Buffer, ...] = ()
    array: str = ""  # the brackets of an array of descriptors
    qualifier: str = ""


@node
class Const:
    type: Int
    value: int


@node
class Var:
    name: str
    type: Int | Pointer


@node
class Op:
    """An operator, a built-in function, "cast" or "select"."""

    name: str
    type: Int | Pointer
    arguments: tuple["Expression", ...]


@node
class Place:
    root: "Memory | Expression"
    steps: tuple["str | Expression", ...] = ()
    descriptor: "Expression | None" = None

    @property
    def type(self) -> Type:
        kind = self.root.type if isinstance(self.root, Memory) else self.root.type.block
        for step in self.steps:
            kind = kind.members[step] if isinstance(step, str) else kind.element
        return kind

    def then(self, *steps: "str | Expression") -> "Place":
        return Place(self.root, self.steps + steps, self.descriptor)


@node
class Load:
    place: Place

    @property
    def type(self) -> Type:
        return self.place.type


@node
class Length:
    """Of the runtime array that ends a storage buffer."""

    memory: Memory
    type = INT


Expression = Const | Var | Op | Load | Length
Block = tuple["Statement", ...]


@node
class Assign:
    variable: Var
    value: Expression


@node
class Store:
    place: Place
    value: Expression  # a Load, if the type is not a scalar
    operator: str = ""


@node
class Atomic:
    place: Place
    value: Expression
    result: Var | None


@node
class If:
    condition: Expression
    then: Block
    otherwise: Block = ()


@node
class Loop:
    """for (; condition; step), or with tests_last, do ... while (step, condition)."""

    condition: Expression
    step: Assign
    body: Block
    tests_last: bool = False


@node
class Switch:
    """Case n is cases[n], and falls through unless it jumps."""

    selector: Expression
    cases: tuple[Block, ...]


@node
class Jump:
    word: Literal["break", "continue", "return", "discard"]


@node
class Call:
    result: Var
    function: str
    arguments: tuple[Expression, ...]


@node
class Output:
    """Writes HASH to the pixel, or to the invocation's word of the results."""


Statement = Assign | Store | Atomic | If | Loop | Switch | Jump | Call | Output


@node
class Function:
    """All but main return HASH."""

    name: str
    parameters: tuple[Var, ...]
    variables: tuple[Assign, ...]
    arrays: tuple[Memory, ...]
    body: Block


@node
class Data:
    """Bytes, some of which are pointers that still lack the arena's address."""

    content: bytes
    pointers: tuple[int, ...]

    def at(self, base: int) -> bytearray:
        data = bytearray(self.content)
        for offset in self.pointers:
            address = base + int.from_bytes(data[offset : offset + 8], "little")
            data[offset : offset + 8] = address.to_bytes(8, "little")
        return data


@node
class Shape:
    stage: Literal["comp", "frag"]
    width: int  # of a workgroup, or of the square target
    height: int  # the number of workgroups, or the width again

    @property
    def invocations(self) -> int:
        return self.width * self.height


@node
class Dialect:
    # All buffers are volatile, so that the optimizer merges and moves no access.
    counts: bool = False
    # There are only 32-bit integers and single storage buffers, one of which has the constants.
    opengl: bool = False


@node
class Program:
    dialect: Dialect
    shape: Shape
    layout: Layout
    types: tuple[Struct | Pointer, ...]
    memories: tuple[Memory, ...]
    heap: tuple[Buffer, ...]  # what pointers are meant to reach
    results: Buffer
    arena: Data
    commands: tuple[Data, ...]  # the push constants of each dispatch or draw
    functions: tuple[Function, ...]


# The invocation's number, its number in its workgroup or row, and the sum of what it has loaded.
ID, LANE, HASH = Var("id", UINT), Var("lane", UINT), Var("hash", UINT)

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def cast(kind: Int | Pointer, value: Expression) -> Expression:
    return value if value.type == kind else Op("cast", kind, (value,))


def op(name: str, first: Expression, *rest: Expression | int) -> Op:
    """The other operands are converted to the type of the first."""
    kind = first.type
    others = [Const(kind, kind.wrap(x)) if isinstance(x, int) else cast(kind, x) for x in rest]
    return Op(name, BOOL if name in COMPARISONS else kind, (first, *others))


def select(condition: Expression, then: Expression, otherwise: Expression) -> Op:
    return Op("select", then.type, (condition, then, cast(then.type, otherwise)))
