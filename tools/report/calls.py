# SPDX-License-Identifier: MIT
"""Cost by call stack and by function."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .cost import Cost, summed
from .profile import Call, Code, Profile, Stack
from .reader import COUNTS
from .words import base_name, counted, is_made_up


def _outside(whole: Cost, parts: Cost) -> Cost:
    rest = Cost()
    for name in "cycles", *COUNTS:
        setattr(rest, name, max(getattr(whole, name) - getattr(parts, name), 0))
    return rest


def stacks(code: Code) -> Iterator[tuple[Stack, Cost]]:
    """Yield each stack with its own cost.  An empty one has what no line accounts for."""
    known: dict[Stack, Cost] = code.stacks or {
        (Call(line.function, where),): line for where, line in code.lines.items()
    }
    yield from known.items()
    if (rest := _outside(code.cost, summed(known.values()))) != Cost():
        yield (), rest


@dataclass(slots=True)
class Function:
    name: str
    file: str
    own: Cost = field(default_factory=Cost)
    total: Cost = field(default_factory=Cost)  # with the functions that it calls
    codes: dict[Code, Cost] = field(default_factory=dict)  # the total in each
    is_entry: bool = False

    @property
    def title(self) -> str:
        if len(self.codes) == 1:
            return f"{self.name} in {next(iter(self.codes)).title}"
        file = f" of {base_name(self.file)}" if self.file else ""
        return f"{self.name}{file} in {counted(len(self.codes), 'shader')}"


def functions(profile: Profile) -> list[Function]:
    """Shaders share a function if its name and file are the same, but never an entry point."""
    found: dict[tuple[str, str, Code | None], Function] = {}
    for code in profile.codes.values():
        for stack, cost in stacks(code):
            seen = set()
            for depth, call in enumerate(stack, 1):
                if not call.function:
                    continue
                is_entry = depth == 1 and (bool(code.stacks) or call.function in code.entries)
                file = "" if is_made_up(call.place.file, code.digest) else call.place.file
                key = call.function, file, code if is_entry else None
                if key not in found:
                    found[key] = Function(call.function, file, is_entry=is_entry)
                function = found[key]
                if depth == len(stack):
                    function.own.add(cost)
                if key not in seen:  # an overload may call another of its name
                    seen.add(key)
                    function.total.add(cost)
                    function.codes.setdefault(code, Cost()).add(cost)
    return list(found.values())
