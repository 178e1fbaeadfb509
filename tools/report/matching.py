# SPDX-License-Identifier: MIT
"""Which shaders and sites of an old run are those of a new one, though they were edited."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from .findings import Site
from .profile import Shader
from .words import base_name, is_made_up

_Item = TypeVar("_Item")
# What an item is known by, or None if it has no such name.
_Identity = Callable[[_Item], Hashable]


def _if_all(*parts: Hashable) -> Hashable:
    return parts if all(parts) else None


def _variant(shader: Shader, name: Hashable) -> Hashable:
    return (shader.code.stage, shader.entry, shader.constants, name) if name else None


def _name(shader: Shader) -> str:
    return "" if shader.code.named_by_labels else shader.name


def _if_unnamed(shader: Shader, *parts: Hashable) -> Hashable:
    return None if shader.code.is_named else (shader.code.stage, *parts)


# An edit changes a shader's hash.  The most telling identity is tried first.
SHADER_IDENTITIES: list[_Identity[Shader]] = [
    lambda shader: _variant(shader, shader.code.digest),
    lambda shader: _variant(shader, _if_all(_name(shader), shader.code.file)),
    lambda shader: _variant(shader, _name(shader)),
    lambda shader: _variant(shader, shader.code.file),
    lambda shader: _variant(shader, base_name(shader.code.file)),
    lambda shader: _if_all(shader.code.stage, shader.entry, _name(shader)),
    lambda shader: _if_all(shader.code.stage, shader.entry, base_name(shader.code.file)),
    # An edit seldom changes how often a shader runs.  What is left then compares as a group.
    lambda shader: _if_unnamed(shader, shader.entry, shader.name, shader.cost.hits),
    lambda shader: _if_unnamed(shader, shader.entry, shader.cost.hits),
    lambda shader: _if_unnamed(shader, shader.name) if shader.name else None,
    _if_unnamed,
]


def _fault(site: Site, where: Hashable) -> Hashable:
    return (site.severity, site.check, site.text("stage"), where) if where else None


def _file(site: Site) -> str:
    """An edit changes a name that is made from the hash, so those all count as one file."""
    file = site.text("file")
    return "unnamed" if is_made_up(file, site.text("shader")) else base_name(file)


def _access_in_named_shader(site: Site) -> Hashable:
    if site.line or not site.text("name"):
        return None
    return site.text("name"), site.text("variable"), site.text("access"), site.text("binding")


# An edit moves a finding's line or rewrites it, but seldom both.
SITE_IDENTITIES: list[_Identity[Site]] = [
    lambda site: site.key,
    lambda site: _fault(site, _if_all(_file(site), site.source)),
    lambda site: _fault(site, _if_all(base_name(site.text("file")), site.line)),
    lambda site: _fault(site, _access_in_named_shader(site)),
]


def _groups(items: Iterable[_Item], identity: _Identity[_Item]) -> dict[Hashable, list[_Item]]:
    groups: dict[Hashable, list[_Item]] = {}
    for item in items:
        groups.setdefault(identity(item), []).append(item)
    return groups


def match(
    old: list[_Item], new: list[_Item], identities: list[_Identity[_Item]], one_to_one: bool
) -> tuple[list[tuple[list[_Item], list[_Item]]], list[_Item], list[_Item]]:
    """Return the groups that correspond, and what is left of each side."""
    pairs = []
    for identity in identities:
        olds, news = _groups(old, identity), _groups(new, identity)
        for key, after in news.items():
            if key is not None and (before := olds.get(key)):
                size = min(len(before), len(after)) if one_to_one else None
                pairs.append((before[:size], after[:size]))
        taken = {id(item) for before, after in pairs for item in before + after}
        old = [item for item in old if id(item) not in taken]
        new = [item for item in new if id(item) not in taken]
    return pairs, old, new
