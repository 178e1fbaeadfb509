# SPDX-License-Identifier: MIT
"""The geometry of a flame graph: shaders, and below each the functions that it calls."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from . import calls
from .cost import Measure
from .profile import Profile

# Narrower boxes and deeper calls stay part of their callers.
_LEAST_SHARE = 0.0002
_DEEPEST = 32


@dataclass(slots=True)
class _Node:
    name: str
    stage: str
    title: str
    value: float = 0
    inside: dict[object, "_Node"] = field(default_factory=dict)


@dataclass(frozen=True)
class Box:
    name: str
    stage: str
    depth: int
    left: float  # as a share of the whole, like the width
    width: float
    tip: str


@dataclass(frozen=True)
class Flame:
    measure: Measure
    boxes: list[Box]

    @property
    def rows(self) -> int:
        return max(box.depth for box in self.boxes) + 1


def _tree(profile: Profile, measure: Measure) -> _Node:
    root = _Node("all shaders", "", "all shaders")
    for code in profile.codes.values():
        shader = root.inside[code] = _Node(code.short_title, code.stage, code.title)
        for stack, cost in calls.stacks(code):
            value, node = measure.of(cost), shader
            root.value += value
            shader.value += value
            for name in filter(None, (call.function for call in stack[:_DEEPEST])):
                node = node.inside.setdefault(name, _Node(name, code.stage, name))
                node.value += value
    return root


def build(profile: Profile, measure: Measure) -> Flame | None:
    root = _tree(profile, measure)

    def boxes(node: _Node, depth: int, left: float) -> Iterator[Box]:
        share = node.value / root.value
        own = max(node.value - sum(inner.value for inner in node.inside.values()), 0)
        tip = f"{node.title}: {share:.1%}, total {measure.text(node.value)}"
        yield Box(node.name, node.stage, depth, left, share, f"{tip}, self {measure.text(own)}")
        for inner in sorted(node.inside.values(), key=lambda inner: -inner.value):
            if inner.value >= root.value * _LEAST_SHARE:
                yield from boxes(inner, depth + 1, left)
                left += inner.value / root.value

    return Flame(measure, list(boxes(root, 0, 0))) if root.value else None
