# SPDX-License-Identifier: MIT
"""Makes a failing program smaller, one step at a time, for as long as it keeps failing."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import glsl
import language as ast


def _smaller_place(place: ast.Place) -> Iterator[ast.Place]:
    for n, step in enumerate(place.steps):
        if not isinstance(step, str):
            for other in _smaller_expression(step):
                yield replace(place, steps=(*place.steps[:n], other, *place.steps[n + 1 :]))


def _smaller_expression(it: ast.Expression) -> Iterator[ast.Expression]:
    if isinstance(it, ast.Load):
        yield from map(ast.Load, _smaller_place(it.place))
    elif isinstance(it, ast.Op):
        yield from (argument for argument in it.arguments if argument.type == it.type)
        for n, argument in enumerate(it.arguments):
            for other in _smaller_expression(argument):
                yield replace(it, arguments=(*it.arguments[:n], other, *it.arguments[n + 1 :]))


def _smaller_statement(it: ast.Statement, fine: bool) -> Iterator[ast.Block]:
    """Yield what could stand in a statement's place.  Fine steps are those inside expressions."""
    if not fine:
        yield ()
    for name, part in vars(it).items():
        if name in ("then", "otherwise", "body"):
            if part and not fine:
                yield part
            yield from ((replace(it, **{name: x}),) for x in _smaller_block(part, fine))
        elif name == "cases":
            for n, case in enumerate(part):
                for other in _smaller_block(case, fine):
                    yield (replace(it, cases=(*part[:n], other, *part[n + 1 :])),)
        elif fine and name == "place":
            yield from ((replace(it, place=x),) for x in _smaller_place(part))
        elif fine and name in ("value", "condition", "selector"):
            yield from ((replace(it, **{name: x}),) for x in _smaller_expression(part))


def _smaller_block(block: ast.Block, fine: bool) -> Iterator[ast.Block]:
    for n in reversed(range(len(block))):
        for others in _smaller_statement(block[n], fine):
            yield (*block[:n], *others, *block[n + 1 :])


def _smaller_program(program: ast.Program, fine: bool) -> Iterator[ast.Program]:
    functions, source = program.functions, glsl.write(program)[0]
    for n in reversed(range(len(functions))):
        for body in _smaller_block(functions[n].body, fine):
            changed = (*functions[:n], replace(functions[n], body=body), *functions[n + 1 :])
            smaller = replace(program, functions=changed)
            if glsl.write(smaller)[0] != source:
                yield smaller


def shrink(program: ast.Program, fails: Callable[[ast.Program], bool], tries: int) -> ast.Program:
    for fine in False, False, True, False:
        # After a success, go on from the same step: the earlier ones have just been refused.
        refused = 0
        while tries:
            smaller = next(itertools.islice(_smaller_program(program, fine), refused, None), None)
            if not smaller:
                break
            tries -= 1
            if fails(smaller):
                program = smaller
            else:
                refused += 1
    return program
