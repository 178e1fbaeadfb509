# SPDX-License-Identifier: MIT
"""Shaders with planted races and unwritten values, their near misses, and which of them are faults.

Each plant has a region of each buffer to itself.  Each of its statements gives the invocations
that run it different elements, so that no access can hide another from the checks.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from harness import Shader, transfers
from harness.gpu import Gpu

WORDS = "1,memory-race,uninit-memory,uninit-local"

_GROUP, _GROUPS = 4, 2
_INVOCATIONS = range(_GROUP * _GROUPS)
_REGION = 64  # in words
_PLANTS = 5

_HEADER = """
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 4) in;
layout(buffer_reference, scalar) buffer Pointer1 { uint at[]; };
layout(buffer_reference, scalar) buffer Pointer2 { uvec2 at[]; };
layout(push_constant) uniform Push { uvec2 raced, fresh; };
layout(binding = 0) buffer Raced1 { uint at[]; } raced1;
layout(binding = 0) buffer Raced2 { uvec2 at[]; } raced2;
layout(binding = 1) buffer Fresh1 { uint at[]; } fresh1;
layout(binding = 1) buffer Fresh2 { uvec2 at[]; } fresh2;
layout(binding = 2) buffer Out { uint results[]; };
void main() {
   uint i = gl_GlobalInvocationID.x, sum = 0;
"""


@dataclass
class Program:
    lines: list[str] = field(default_factory=list)
    # The offsets and sizes of the words that a transfer fills first.
    fills: list[tuple[int, int]] = field(default_factory=list)
    # For each fault, its check, and the lines of which at least one must be reported.
    faults: list[tuple[str, list[int]]] = field(default_factory=list)

    def add(self, line: str) -> int:
        self.lines.append(f"   {line} // #{len(self.lines)}.")
        return len(self.lines) - 1

    def source(self) -> str:
        return _HEADER + "\n".join([*self.lines, "   results[i] = sum;", "}"])


def _guard(rng: Random) -> tuple[str, set[int]]:
    n = rng.randrange(1, 8)
    choices: list[tuple[str, Callable[[int], bool]]] = [
        ("", lambda _: True),
        (f"if (i < {n}) ", lambda i: i < n),
        (f"if (i >= {n}) ", lambda i: i >= n),
        (f"if (i == {n}) ", lambda i: i == n),
        (f"if ((i & {n}) != 0) ", lambda i: bool(i & n)),
    ]
    text, test = rng.choice(choices)
    return text, set(filter(test, _INVOCATIONS))


@dataclass
class _Access:
    guard: str
    place: str
    width: int
    words: dict[int, set[int]]  # by invocation


def _access(rng: Random, buffer: str, plant: int, width: int = 0) -> _Access:
    width = width or rng.choice([1, 1, 2])
    flip, shift = rng.choice([0, 0, 0, 1, 3, 4, 7]), rng.choice([0, 0, 0, 1, 7, 8])
    first = plant * _REGION // width + shift
    guard, active = _guard(rng)
    base = rng.choice([f"{buffer}{width}", f"Pointer{width}({buffer})"])
    words = {i: {(first + (i ^ flip)) * width + n for n in range(width)} for i in active}
    return _Access(guard, f"{base}.at[{first} + (i ^ {flip})]", width, words)


def _statement(access: _Access, kind: str, value: int) -> str:
    if kind == "load":
        return (
            f"{access.guard}sum += bitCount(uvec2({access.place}).x ^ 3 * uvec2({access.place}).y);"
        )
    if kind == "atomic":
        return f"{access.guard}atomicAdd({access.place}, i + 1);"
    # Small values, all different, since a store of the same value is no race.
    stored = f"i + {value}" if access.width == 1 else f"uvec2(0, i + {value})"
    return f"{access.guard}{access.place} = {stored};"


def _plant_race(rng: Random, program: Program, plant: int) -> None:
    kinds = rng.choices(["load", "store", "store", "atomic"], k=2)
    first, second = (_access(rng, "raced", plant, int(kind == "atomic")) for kind in kinds)
    has_barrier = rng.random() < 0.4

    lines = [program.add(_statement(first, kinds[0], 1))]
    if has_barrier:
        program.add("memoryBarrierBuffer(); barrier();")
    lines.append(program.add(_statement(second, kinds[1], 9)))

    conflict = "store" in kinds or kinds[0] != kinds[1]
    if conflict and any(
        ours & theirs and (a // _GROUP != b // _GROUP if has_barrier else a != b)
        for a, ours in first.words.items()
        for b, theirs in second.words.items()
    ):
        program.faults.append(("memory-race", lines))


def _plant_unwritten_words(rng: Random, program: Program, plant: int) -> None:
    access = _access(rng, "fresh", plant)
    read = set().union(*access.words.values())
    start, end = min(read) + rng.choice([0, 0, 0, 1]), max(read) + rng.choice([1, 1, 1, 0])
    if start < end:
        program.fills.append((start, end - start))

    line = program.add(_statement(access, "load", 0))
    if read - set(range(start, end)):
        program.faults.append(("uninit-memory", [line]))


def _plant_unset_local(rng: Random, program: Program, plant: int) -> None:
    (first, sets), (second, also_sets), (guard, uses) = _guard(rng), _guard(rng), _guard(rng)
    kind, size = rng.choice([("uvec2", ""), ("uint", "[2]")])
    part = rng.randrange(2)

    program.add(f"{kind} local{plant}{size};")
    program.add(f"{first}local{plant}[0] = i;")
    program.add(f"{second}local{plant}[{part}] = 2 * i;")
    line = program.add(f"{guard}results[i + {8 * plant + 8}] = local{plant}[0] + 1;")
    if uses - sets - (set() if part else also_sets):
        program.faults.append(("uninit-local", [line]))


def generate(seed: int) -> Program:
    rng, program = Random(seed), Program()
    for plant in range(_PLANTS):
        rng.choice([_plant_race, _plant_race, _plant_unwritten_words, _plant_unset_local])(
            rng, program, plant
        )
    return program


def execute(gpu: Gpu, program: Program, shader: Shader) -> None:
    size = 4 * _REGION * _PLANTS
    raced, fresh = gpu.buffer("raced", size=size), transfers.unwritten_buffer(gpu, "fresh", size)
    results = gpu.buffer("results", size=size)
    descriptors = gpu.set(raced, fresh, results)
    pipeline = gpu.use(shader, sets=[descriptors])

    for start, count in program.fills:
        transfers.fill(gpu, fresh, 4 * start, 4 * count)
    gpu.barrier()
    gpu.dispatch(_GROUPS, push=[raced.address(), fresh.address()])
    gpu.submit()

    for item in pipeline, descriptors, raced, fresh, results:
        item.destroy()


def differences(program: Program, records: list[dict[str, Any]]) -> list[str]:
    def names(record: dict[str, Any], check: str, lines: list[int]) -> bool:
        source = record.get("source", "")
        return record.get("check") == check and any(f"#{line}." in source for line in lines)

    missed = [x for x in program.faults if not any(names(record, *x) for record in records)]
    false = [x for x in records if not any(names(x, *fault) for fault in program.faults)]
    return [f"missed: {check} at #{lines}" for check, lines in missed] + [
        f"false: {x['message']} at {x.get('source')}" for x in false
    ]
