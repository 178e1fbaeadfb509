# SPDX-License-Identifier: MIT
"""Invents shaders out of the patterns whose checks a compiler may prove, merge or hoist.

Each pattern is safe as written, and has near misses.  Whether one faults is for the model to say.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

import language as ast
import model
from accesses import Accesses, Target
from datatypes import INT, INT64, UINT, UINT64, Int, Pointer
from language import Assign, Const, Expression, If, Jump, cast, op, select
from world import Holding, World

Statements = list[ast.Statement]

_MAX_DEPTH = 3
_SOME_ADDRESS = 0x7F0000000000
_GRANULES = (1, 4)  # of lavapipe's ranges, and RADV's


class _Function(Accesses):
    def __init__(self, world: World, callees: list[ast.Function], is_main: bool):
        super().__init__(world)
        self.callees, self.is_main = callees, is_main
        self.jumps: list[str] = []
        self.depth = self.budget = 0

    def write(self, budget: int) -> ast.Function:
        """budget is about the number of accesses."""
        parameters: list[ast.Var] = []
        if not self.is_main:
            parameters = [ast.Var(self.world.name("a"), kind) for kind in (UINT, INT)]
            self.numbers += parameters
            for kind in self.world.types:
                if isinstance(kind, Pointer):
                    self.pointers[kind] = ast.Var(self.world.name("p"), kind)
            parameters += self.pointers.values()

        self.budget, body = budget, []
        while self.count < budget:
            body += self.pattern()
        for callee in self.callees:
            body += self.call(callee) if self.is_main else []

        # Show what the stores left in variables.
        for holding in self.holdings:
            is_mine = self.is_main or holding.root in self.arrays
            if is_mine and holding.use == "write" and not holding.count:
                body.append(self.absorb_all(holding.root))
        body += [ast.Output()] * self.is_main
        name = "main" if self.is_main else self.world.name("f")
        variables, arrays = tuple(self.variables), tuple(self.arrays)
        return ast.Function(name, tuple(parameters), variables, arrays, tuple(body))

    def pattern(self) -> Statements:
        flat = {self.single: 4, self.neighbours: 3, self.repeated: 2, self.members: 2}
        flat |= {self.move_pointer: 1, self.leave: 1, self.call: 1, self.merged_index: 1}
        nested = {self.guarded: 4, self.counted_loop: 4, self.invariant_loop: 2}
        nested |= {self.branch: 2, self.switch: 1, self.chase: 2}
        choices = flat | (nested if self.depth < _MAX_DEPTH else {})
        return self.rng.choices(list(choices), list(choices.values()))[0]()

    @contextmanager
    def inside(self, *jumps: str, number: ast.Var | None = None) -> Iterator[None]:
        outer = self.jumps, self.numbers
        self.jumps, self.numbers = self.jumps + list(jumps), self.numbers + [number] * bool(number)
        self.depth += 1
        yield
        self.depth -= 1
        self.jumps, self.numbers = outer

    def filler(self, chance: float = 0.35) -> Statements:
        return self.pattern() if self.count < self.budget and self.rng.random() < chance else []

    def use(self, target: Target, index: Expression) -> Statements:
        return self.access(target.at(index), target.use)

    def hold(self, value: Expression) -> tuple[ast.Var, Statements]:
        variable = self.declare(value.type)
        return variable, [Assign(variable, value)]

    def jump(self) -> Statements:
        if self.jumps and self.rng.random() < 0.8:
            return [Jump(self.rng.choice(self.jumps))]
        if self.world.shape.stage == "frag" and self.rng.random() < 0.4:
            return [Jump("discard")]
        return [ast.Output()] * self.is_main + [Jump("return")]

    # Straight code

    def single(self) -> Statements:
        target = self.target()
        return self.use(target, self.any_index(target))

    def neighbours(self) -> Statements:
        """Constant offsets from one index, of which the first or the last may miss."""
        rng, target = self.rng, self.target()
        count = min(rng.randint(2, 4), target.length + self.misses())
        room = max(target.length - count + 1, 1)
        if rng.random() < 0.3:
            start = op("*", self.index(max(target.length // count, 1), self.misses()), count)
        else:
            start = self.index(room, self.misses())
        shift = rng.choice([0, 0, 1, count - 1])
        base, statements = self.hold(op("+", start, shift - (self.misses() and rng.random() < 0.4)))
        for offset in rng.choice([range(count), rng.sample(range(count), count)]):
            access = self.use(target, op("+", base, offset - shift))
            statements += [If(self.condition(), tuple(access))] if rng.random() < 0.15 else access
            statements += self.leave() if rng.random() < 0.1 else []
        return statements

    def repeated(self) -> Statements:
        """One index twice: the first check may, or may not, dominate and imply the second."""
        rng, first = self.rng, self.target()
        second = first if rng.random() < 0.6 else self.target()
        length = first.length if self.misses() else min(first.length, second.length)
        index, statements = self.hold(self.index(length, self.misses()))
        place = self.descend(first.at(index))
        before = self.access(place, first.use)
        statements += [If(self.condition(), tuple(before))] if rng.random() < 0.3 else before
        statements += self.filler(0.2)
        if self.misses() and rng.random() < 0.3:
            statements.append(Assign(index, op("+", index, 1)))
        is_same = second is first and rng.random() < 0.6
        after = self.access(place, first.use) if is_same else self.use(second, index)
        return statements + ([If(self.condition(), tuple(after))] if rng.random() < 0.3 else after)

    def members(self) -> Statements:
        """Several members from one buffer or pointer, whose range may end among them."""
        holdings = [x for x in self.holdings if x.count and x.root is not self.world.push]
        if not holdings:
            return self.single()
        holding, statements = self.rng.choice(holdings), []
        block = self.block(holding)
        names = [name for name in block.type.members if name != "next"]
        for name in self.rng.choices(names, k=self.rng.randint(2, 4)):
            place, use = block.then(name), holding.use
            if name == "items":
                limit = place.type.length or holding.count + self.misses()
                limit = limit if self.misses() else min(limit, holding.count + self.misses())
                place = place.then(
                    Const(INT, self.rng.choice([limit - 1, self.rng.randrange(limit)]))
                )
            elif name != "value" and not (self.world.alone and use == "write"):
                use = "read"
            statements += self.access(place, use)
        return statements

    def merged_index(self) -> Statements:
        """An index that is a phi, of which one source may miss."""
        target = self.target()
        index, statements = self.hold(self.index(target.length, False))
        other = cast(index.type, self.index(target.length, self.misses()))
        statements.append(If(self.condition(), (*self.filler(), Assign(index, other))))
        return statements + self.use(target, index)

    def leave(self) -> Statements:
        rarely = op("==", op("&", self.number(), 3), self.rng.randrange(4))
        return [If(rarely, tuple(self.jump()))]

    def call(self, callee: ast.Function | None = None) -> Statements:
        if not self.callees:
            return self.single()
        callee = callee or self.rng.choice(self.callees)
        self.count += 2
        arguments = [
            self.pointer(x.type)
            if isinstance(x.type, Pointer)
            else cast(x.type, self.rng.choice([self.number(), Const(UINT, self.rng.randint(0, 8))]))
            for x in callee.parameters
        ]
        result = self.declare(UINT)
        return [ast.Call(result, callee.name, tuple(arguments)), self.absorb(result)]

    # Branches

    def branch(self) -> Statements:
        with self.inside():
            return [If(self.condition(), tuple(self.pattern()), tuple(self.filler(0.6)))]

    def switch(self) -> Statements:
        with self.inside("break"):
            cases = [self.filler(0.8) for _ in range(self.rng.randint(2, 3))]
        cases = [case + [Jump("break")] * (self.rng.random() < 0.7) for case in cases]
        return [ast.Switch(op("&", self.number(), 3), tuple(map(tuple, cases)))]

    def guard(self, index: ast.Var, target: Target) -> tuple[Expression, Expression]:
        """Return a test that the index is in range, and its opposite."""
        rng, kind = self.rng, index.type
        limit = cast(
            kind,
            target.queried if target.queried and rng.random() < 0.5 else Const(kind, target.length),
        )
        flaw = rng.choice(["equal", "equal", "signed", "wraps", "or"]) if self.misses() else ""
        if flaw == "equal":
            tests = op("<=", index, limit), op(">", index, limit)
        elif flaw == "signed":
            return op("<", cast(INT, index), limit), op(">=", cast(INT, index), limit)
        elif flaw == "wraps":
            tests = op("<=", op("+", index, 1), limit), op(">", op("+", index, 1), limit)
        elif rng.random() < 0.5:
            tests = op("<", index, limit), op(">=", index, limit)
        else:
            tests = op(">", limit, index), op("<=", limit, index)
        if kind.signed:
            tests = op("&&", op(">=", index, 0), tests[0]), op("||", op("<", index, 0), tests[1])
        if flaw == "or":
            return op("||", tests[0], self.condition()), op("&&", tests[1], self.condition())
        return tests

    def guarded(self) -> Statements:
        """The application's own bounds check."""
        rng, target = self.rng, self.target()
        index, statements = self.hold(cast(rng.choice([UINT, UINT, INT]), self.number()))
        good, bad = self.guard(index, target)
        form = rng.choice(["then", "then", "else", "jump", "select", "and"])
        if form in ("select", "and") and target.use != "add":
            load = self.load(target, index)
            test = good if form == "select" else op("&&", good, op(">", load, 4))
            value = select(test, load if form == "select" else self.knob(), Const(UINT, 77))
            return [*statements, self.absorb(value)]

        with self.inside(number=index):
            body = self.filler()
            if self.misses() and rng.random() < 0.3:
                body.append(Assign(index, op(rng.choice("+-"), index, 1)))
            body += self.use(target, index)
            other = self.use(target, index) if self.misses() and rng.random() < 0.3 else []
        if form == "jump" and (self.depth or not self.is_main or rng.random() < 0.3):
            return [*statements, If(bad, (*other, *self.jump())), *body]
        if form == "else":
            statements.append(If(bad, tuple(other), tuple(body)))
        else:
            statements.append(If(good, tuple(body), tuple(other)))
        return statements + (
            self.use(target, index) if self.misses() and rng.random() < 0.3 else []
        )

    # Loops.  Each ends soon whatever it loads, since helper invocations run them too.

    def bound(self, target: Target, end: int, kind: Int) -> Expression:
        rng = self.rng
        if target.queried and rng.random() < 0.4:
            return cast(kind, op("max", op("+", target.queried, end - target.length), 0))
        if rng.random() < 0.5:
            return Const(kind, end)
        return cast(kind, op("min", self.number(), end))

    def counted_loop(self) -> Statements:
        """An induction variable as the index."""
        rng, target = self.rng, self.target()
        sized = self.world.sized
        kind = rng.choice([UINT, UINT, UINT, INT, INT, sized(8), sized(16, True), sized(64)])
        counter = self.declare(kind)
        index = cast(INT if kind.signed else UINT, counter)
        ahead = rng.choice([0, 0, 0, 1]) if target.length > 1 else 0
        bound = self.bound(target, target.length - ahead + self.misses(), kind)
        form = rng.choice(["up", "up", "up", "strided", "unequal", "inclusive", "down", "wrapping"])
        start, stride, offset, tests_last = Const(kind, 0), 1, 0, False

        if form == "down":
            start, stride, offset = bound, -1, 0 if self.misses() else -1
            test = op(">", counter, 0)
        elif form == "wrapping":
            start, stride = op("-", bound, 1), -1
            test = op(">=", counter, -self.misses()) if kind.signed else op("<", counter, 100)
        elif form == "inclusive":
            start, offset = Const(kind, 0 if self.misses() else 1), -1
            test = op("<=", counter, bound)
        elif form == "unequal" and isinstance(bound, Const):
            test = op("!=", counter, bound)
        else:
            if form == "strided":
                start, stride = cast(kind, op("&", self.number(), 3)), rng.randint(1, 3)
                if kind.signed and self.misses():
                    start = op("-", start, 1)
            test = op("<", counter, bound)
            tests_last = rng.random() < 0.25 and (form == "up" or self.misses())

        with self.inside("break", "continue", number=counter):
            body = self.filler()
            if self.misses() and rng.random() < 0.4:
                # Often this spares the loop its one bad iteration.
                edge = op("==", index, rng.choice([target.length - ahead - offset, 1]))
                body.append(If(edge, tuple(self.jump())))
            if form == "up" and self.misses() and rng.random() < 0.3:
                body.append(If(self.condition(), (Assign(counter, op("+", counter, 1)),)))
            for step in range(ahead + 1):
                body += self.use(target, op("+", index, offset + step) if offset + step else index)
            body += self.filler(0.25)
        loop = ast.Loop(test, Assign(counter, op("+", counter, stride)), tuple(body), tests_last)
        after = self.use(target, index) if self.misses() and rng.random() < 0.4 else []
        return [Assign(counter, start), loop, *after]

    def invariant_loop(self) -> Statements:
        """A check that could leave its loop, though the loop may never reach it."""
        rng, target = self.rng, self.target()
        index, statements = self.hold(self.any_index(target))
        counter = self.declare(UINT)
        trips = rng.choice([op("&", self.knob(), 3), op("&", op("+", self.knob(), ast.ID), 3)])
        if target.use != "add" and rng.random() < 0.2:
            trips = op("&", self.load(target, index), 3)
        with self.inside("break", "continue", number=counter):
            body = self.leave() if rng.random() < 0.3 else self.filler()
            access = self.use(target, index)
            body += [If(self.condition(), tuple(access))] if rng.random() < 0.4 else access
            if rng.random() < 0.2:
                body.append(Assign(index, cast(index.type, self.any_index(target))))
        loop = ast.Loop(op("<", counter, trips), Assign(counter, op("+", counter, 1)), tuple(body))
        return [*statements, Assign(counter, Const(UINT, 0)), loop]

    # Pointers

    def some_list(self) -> Holding | None:
        lists = [x for x in self.holdings if isinstance(x.root, Pointer)]
        lists = [x for x in lists if "next" in x.root.block.members]
        return self.rng.choice(lists) if lists else None

    def chase(self) -> Statements:
        if not (holding := self.some_list()):
            return self.counted_loop()
        kind = holding.root
        outer = self.pointer(kind)
        node, statements = self.hold(self.root(kind))
        self.pointers[kind] = node
        step = Assign(node, ast.Load(ast.Place(node, ("next",))))
        counter = self.declare(UINT)
        with self.inside("break"):
            target = self.target(holding)
            body = self.use(target, self.any_index(target)) + self.filler()
        self.pointers[kind] = outer

        test = op("<", counter, self.rng.randint(2, 4))
        if not self.misses():
            test = op("&&", op("!=", cast(UINT64, node), 0), test)
        loop = ast.Loop(test, Assign(counter, op("+", counter, 1)), (*body, step))
        return [*statements, Assign(counter, Const(UINT, 0)), loop]

    def move_pointer(self) -> Statements:
        """Give a pointer another value between two accesses that look alike."""
        if not (holding := self.some_list()):
            return self.single()
        rng, kind = self.rng, holding.root
        pointer, target = self.pointer(kind), self.target(holding)
        place = self.descend(target.at(self.any_index(target)))
        following = ast.Load(ast.Place(self.root(kind), ("next",)))
        if not self.misses():
            there = op("!=", cast(UINT64, ast.Load(ast.Place(self.root(kind), ("next",)))), 0)
            move = If(op("&&", there, self.condition()), (Assign(pointer, following),))
        elif rng.random() < 0.4:
            move = Assign(pointer, select(self.condition(), following, pointer))
        else:
            distance = rng.choice([1, 2, 4, 8, kind.align, -kind.align, 1 << 32])
            shift = op("*", cast(INT64, op("&", self.number(), 1)), distance)
            move = Assign(pointer, cast(kind, op("+", cast(UINT64, pointer), shift)))
        return [*self.access(place, target.use), move, *self.access(place, target.use)]


def _attempt(rng: Random, dialect: ast.Dialect) -> ast.Program:
    world = World(rng, dialect)
    functions: list[ast.Function] = []
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        functions.append(_Function(world, list(functions), is_main=False).write(rng.randint(1, 3)))
    # A few are large, since many sites are reported in another way than few.
    budget = 45 if rng.random() < 0.03 else rng.randint(4, 10)
    return world.program([*functions, _Function(world, functions, is_main=True).write(budget)])


def generate(seed: int, dialect: ast.Dialect) -> ast.Program:
    rng = Random(seed)
    while True:
        program = _attempt(rng, dialect)
        try:
            for granule in _GRANULES:
                model.predict(program, _SOME_ADDRESS, granule)
        except model.Undefined:
            continue
        if len(program.arena.content) <= ast.ARENA_SIZE:
            return program
