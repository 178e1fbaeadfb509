# SPDX-License-Identifier: MIT
"""Random accesses and barriers have a finding if and only if a model of them does."""

import itertools
import random
from typing import NamedTuple

from harness import Case, Shader, between

SIZE, STEPS, CELLS, PROGRAMS = 96, 6, 3, 400
KINDS = [None, "load", "store", "atomic"]
NO_BARRIER, SUBGROUP, WORKGROUP = range(3)

INTERPRETER = Shader(
    "interpreter.comp",
    f"""
layout(local_size_x = {SIZE}) in;
layout(push_constant) uniform Push {{ uint program; }};
struct Step {{ uint wait, accesses[{SIZE}]; }};
layout(binding = 0) readonly buffer Code {{ Step steps[][{STEPS}]; }};
layout(binding = 1) buffer Out {{ uint total; }};
shared uint cells[{CELLS}];
void main() {{
   uint sum = 0;
   [[dont_unroll]] for (uint s = 0; s < {STEPS}; s++) {{
      uint code = steps[program][s].accesses[gl_LocalInvocationIndex], cell = code / 4;
      if (code % 4 == 1) sum += cells[cell];
      if (code % 4 == 2) cells[cell] = s;
      if (code % 4 == 3) atomicAdd(cells[cell], 1);
      if (steps[program][s].wait == {SUBGROUP}) subgroupBarrier();
      if (steps[program][s].wait == {WORKGROUP}) barrier();
   }}
   total = sum;
}}
""",
)
# Without them, the check has other code.
WITHOUT_SUBGROUPS = Shader("plain.comp", INTERPRETER.source.replace("subgroupBarrier()", ""))


class Access(NamedTuple):
    step: int
    invocation: int
    kind: str
    cell: int


def is_race(a: Access, b: Access, waits: list[int], subgroup_size: int) -> bool:
    between_them = waits[min(a.step, b.step) : max(a.step, b.step)]
    together = a.invocation // subgroup_size == b.invocation // subgroup_size
    return (
        a.cell == b.cell
        and a.invocation != b.invocation
        and (a.kind != b.kind or a.kind == "store")
        and WORKGROUP not in between_them
        and not (together and SUBGROUP in between_them)
    )


def make_program(dice: random.Random, waits: list[int], subgroup_size: int) -> list[Access]:
    """Return many accesses, of which at most one takes part in every race."""
    invocations = [0, 1, 2, 3, 64, 65, SIZE - 1]
    places = list(itertools.product(range(STEPS), invocations))
    program: list[Access] = []
    spoiled = dice.random() < 0.4
    for number, place in enumerate(dice.sample(places, len(places))):
        access = Access(*place, dice.choice(KINDS[1:]), dice.randrange(CELLS))
        racy = any(is_race(access, other, waits, subgroup_size) for other in program)
        if racy and not spoiled and number > len(places) / 2:
            return [*program, access]
        program += [] if racy else [access]
    return program


def reads_unwritten(program: list[Access]) -> set[int]:
    """Return the cells whose first access, in a program without races, reads."""
    first = {access.cell: access.kind for access in sorted(program, reverse=True)}
    return {cell for cell, kind in first.items() if kind != "store"}


def check(case: Case, shader: Shader, barriers: list[int]) -> None:
    # On the executor, waves then overlap as closely as a card's may.
    env = {"MESA_GPU_AV_MAX_REPORTS": "0", "AMDGPU_EMU_SLICE": "1"}
    gpu = case.start(words="shared-race,uninit-shared", env=env)
    dice, subgroup_size = random.Random(len(barriers)), gpu.limits["subgroupSize"]
    all_waits = [dice.choices(barriers, k=STEPS) for _ in range(PROGRAMS)]
    programs = [make_program(dice, waits, subgroup_size) for waits in all_waits]

    code = []
    for waits, program in zip(all_waits, programs, strict=True):
        steps = [[wait] + [0] * SIZE for wait in waits]
        for step, invocation, kind, cell in program:
            steps[step][1 + invocation] = cell * 4 + KINDS.index(kind)
        code += itertools.chain(*steps)

    gpu.use(shader, bindings=[gpu.buffer("code", code), gpu.buffer("total", [0])])
    for number in range(PROGRAMS if gpu.expect.executes else 1):
        gpu.dispatch(push=[number])
    gpu.submit()
    if not gpu.expect.executes:
        return

    errors = gpu.expect.error("shared-race", n=between(PROGRAMS // 4, 3 * PROGRAMS))
    warnings = gpu.expect.warning(check="uninit-shared", n=between(1, 2 * PROGRAMS))
    for number, (waits, program) in enumerate(zip(all_waits, programs, strict=True)):
        races = {
            (a.cell * 4, a.kind, a.invocation, b.kind, b.invocation)
            for a, b in itertools.permutations(program, 2)
            if is_race(a, b, waits, subgroup_size)
        }
        found = {
            (e["offset"], e["access"], e["invocation"][0], o["access"], o["invocation"][0])
            for e in errors
            if e["command_index"] == number and (o := e["other"])
        }
        assert found <= races and bool(found) == bool(races), (waits, sorted(program), found, races)

        cells = {w["offset"] // 4 for w in warnings if w["command_index"] == number}
        unwritten = reads_unwritten(program)
        assert races or (cells <= unwritten and bool(cells) == bool(unwritten)), sorted(program)


def test(case: Case) -> None:
    check(case, INTERPRETER, [NO_BARRIER, SUBGROUP, SUBGROUP, WORKGROUP])
    check(case, WITHOUT_SUBGROUPS, [NO_BARRIER, NO_BARRIER, WORKGROUP])
