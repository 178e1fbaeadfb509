# SPDX-License-Identifier: MIT
"""Writes a program as GLSL, one statement a line, with only the declarations that it uses."""

import re

import language as ast
from datatypes import Int, Pointer, Struct, Type

_HEAD = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require"""
_OPENGL_HEAD = "#version 450" + "".join(
    f"\n#define {sign}32vec{n} {sign}vec{n}" for sign in "iu" for n in (2, 3, 4)
)

# In OpenGL, the storage buffer that stands in for push constants.
PUSH_BINDING = 7

# A line's text, and the statement whose expressions it holds.
_Line = tuple[str, ast.Statement | None]


def _literal(kind: Int, value: int) -> str:
    suffix = "u" * (not kind.signed) + "l" * (kind.bits == 64)
    return f"{value}{suffix}" if kind.bits >= 32 else f"{kind.name}({value}{suffix})"


def _place(place: ast.Place) -> str:
    text = place.root.name if isinstance(place.root, ast.Memory) else _operand(place.root)
    if place.descriptor:
        text += f"[{_expression(place.descriptor)}]"
    steps = (f".{x}" if isinstance(x, str) else f"[{_expression(x)}]" for x in place.steps)
    return text + "".join(steps)


def _operand(value: ast.Expression) -> str:
    is_infix = isinstance(value, ast.Op) and (value.name == "select" or not value.name.isalpha())
    return f"({_expression(value)})" if is_infix else _expression(value)


def _expression(value: ast.Expression) -> str:
    match value:
        case ast.Const():
            return _literal(value.type, value.value)
        case ast.Var():
            return value.name
        case ast.Load():
            return _place(value.place)
        case ast.Length():
            return f"{value.memory.name}.items.length()"
        case ast.Op("select"):
            return "{} ? {} : {}".format(*map(_operand, value.arguments))
        case ast.Op(name) if name.isalpha():
            name = value.type.name if name == "cast" else name
            return f"{name}({', '.join(map(_expression, value.arguments))})"
    return f" {value.name} ".join(map(_operand, value.arguments))


def _assignment(statement: ast.Assign) -> str:
    return f"{statement.variable.name} = {_expression(statement.value)}"


def _members(kind: Struct) -> str:
    return f"{{ {' '.join(f'{member.name} {name};' for name, member in kind.members.items())} }}"


def _declare_used(declarations: list[tuple[str, list[_Line]]], users: list[_Line]) -> list[_Line]:
    for name, lines in reversed(declarations):
        if re.search(rf"\b{name}\b", "\n".join(text for text, _ in users)):
            users = lines + users
    return users


class _Writer:
    def __init__(self, program: ast.Program):
        self.program, self.layout = program, program.layout
        self.is_compute = program.shape.stage == "comp"
        self.in_main = False
        self.volatile = "volatile " * program.dialect.counts

    def initializer(self, kind: Type, data: bytes) -> str:
        if isinstance(kind, Int):
            return _literal(kind, kind.wrap(int.from_bytes(data[: kind.bits // 8], "little")))
        parts = (self.initializer(part, data[at:]) for _, at, part in self.layout.parts(kind))
        return f"{kind.name}({', '.join(parts)})"

    def type(self, kind: Struct | Pointer) -> str:
        if isinstance(kind, Struct):
            return f"struct {kind.name} {_members(kind)};"
        qualifiers = f"buffer_reference, buffer_reference_align = {kind.align}, {self.layout.name}"
        ahead = f"layout(buffer_reference) buffer {kind.name}; " * ("next" in kind.block.members)
        return (
            f"{ahead}layout({qualifiers}) {self.volatile}buffer {kind.name} {_members(kind.block)};"
        )

    def memory(self, memory: ast.Memory) -> str:
        kind, name = memory.type, memory.name
        if memory.space == "shared":
            return f"shared {kind.name} {name};"
        if memory.initial:
            qualifier = "const " * (memory.space == "constant")
            return f"{qualifier}{kind.name} {name} = {self.initializer(kind, memory.initial)};"
        where = "push_constant" if memory.space == "push" else f"binding = {memory.binding}"
        word = f"{memory.qualifier} buffer".strip() if memory.space == "storage" else "uniform"
        if memory.space == "push" and self.program.dialect.opengl:
            where, word = f"binding = {PUSH_BINDING}", "readonly buffer"
        word = self.volatile * word.endswith("buffer") + word
        ranges = ", ".join(str(buffer.size) for buffer in memory.buffers)
        block = f"{kind.name} {_members(kind)} {name}{memory.array};"
        note = f" // {ranges} bytes are bound" * bool(ranges)
        return f"layout({where}, {self.layout.name}) {word} {block}{note}"

    def block(self, block: ast.Block) -> list[_Line]:
        return [(f"   {text}", owner) for item in block for text, owner in self.statement(item)]

    def statement(self, it: ast.Statement) -> list[_Line]:
        close: _Line = ("}", None)
        match it:
            case ast.If():
                rest = [("} else {", None), *self.block(it.otherwise)] if it.otherwise else []
                head = f"if ({_expression(it.condition)}) {{"
                return [(head, it), *self.block(it.then), *rest, close]
            case ast.Loop(tests_last=True):
                tail = f"}} while ({_assignment(it.step)}, {_expression(it.condition)});"
                return [("do {", None), *self.block(it.body), (tail, it)]
            case ast.Loop():
                head = f"for (; {_expression(it.condition)}; {_assignment(it.step)}) {{"
                return [(head, it), *self.block(it.body), close]
            case ast.Switch():
                lines: list[_Line] = [(f"switch ({_expression(it.selector)}) {{", it)]
                for number, case in enumerate(it.cases):
                    lines += [(f"case {number}u:", None), *self.block(case)]
                return [*lines, ("default: break;", None), close]
        return [(f"{self.simple_statement(it)};", it)]

    def simple_statement(self, it: ast.Statement) -> str:
        match it:
            case ast.Assign():
                return _assignment(it)
            case ast.Store():
                return f"{_place(it.place)} {it.operator}= {_expression(it.value)}"
            case ast.Atomic():
                result = f"{it.result.name} = " if it.result else ""
                return f"{result}atomicAdd({_place(it.place)}, {_expression(it.value)})"
            case ast.Call():
                arguments = ", ".join(map(_expression, it.arguments))
                return f"{it.result.name} = {it.function}({arguments})"
            case ast.Jump("return") if not self.in_main:
                return "return hash"
            case ast.Jump():
                return it.word
        if self.is_compute:
            return f"results[push.command * {self.program.shape.invocations}u + id] = hash"
        return "color = unpackUnorm4x8(hash)"

    def prologue(self, users: list[_Line]) -> list[_Line]:
        """Gives shared variables their values."""
        text, lines = "\n".join(text for text, _ in users), []
        for memory in self.program.memories:
            if memory.space == "shared" and re.search(rf"\b{memory.name}\b", text):
                value = self.initializer(memory.type, memory.initial)
                lines.append((f"   if (lane == 0u) {memory.name} = {value};", None))
        return [*lines, ("   barrier();", None)] if lines else []

    def function(self, function: ast.Function, prologue: list[_Line]) -> list[_Line]:
        self.in_main = function.name == "main"
        declarations = [(x.name, [(f"   {self.memory(x)}", None)]) for x in function.arrays]
        declarations += [
            (x.variable.name, [(f"   {x.variable.type.name} {_assignment(x)};", x)])
            for x in function.variables
        ]
        body = _declare_used(declarations, self.block(function.body))
        if self.in_main:
            return [("void main() {", None), *prologue, *body, ("}", None)]
        parameters = ", ".join(f"{x.type.name} {x.name}" for x in function.parameters)
        head = f"uint {function.name}({parameters}) {{"
        return [(head, None), *body, ("   return hash;", None), ("}", None)]

    def interface(self) -> str:
        width = self.program.shape.width
        if self.is_compute:
            return f"""layout(local_size_x = {width}) in;
layout(binding = 0, std430) {self.volatile}buffer Results {{ uint results[]; }};
uint id = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x, hash = id;"""
        return f"""layout(location = 0) out vec4 color;
uint lane = uint(gl_FragCoord.x), id = uint(gl_FragCoord.y) * {width}u + lane, hash = id;"""

    def lines(self) -> list[_Line]:
        program = self.program
        *others, main = program.functions
        functions = [(x.name, self.function(x, [])) for x in others]
        prologue = self.prologue(_declare_used(functions, self.function(main, [])))
        declarations = [(x.name, [(self.type(x), None)]) for x in program.types]
        declarations += [(x.name, [(self.memory(x), None)]) for x in program.memories]
        version = _OPENGL_HEAD if program.dialect.opengl else _HEAD
        head = [(text, None) for text in f"{version}\n{self.interface()}".splitlines()]
        return head + _declare_used(declarations + functions, self.function(main, prologue))


def write(program: ast.Program) -> tuple[str, dict[ast.Statement, int]]:
    """Return the source, and the number of each statement's line."""
    lines = _Writer(program).lines()
    numbers = {owner: number for number, (_, owner) in enumerate(lines, 1) if owner}
    return "".join(f"{text}\n" for text, _ in lines), numbers
