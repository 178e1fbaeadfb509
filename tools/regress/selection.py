# SPDX-License-Identifier: MIT
"""Which tests a run is of: a case list, then filters, then a fraction, then a shard."""

import re
from collections.abc import Callable
from pathlib import Path

from ..console import Error, bullets
from ..process import Environment

_SHOWN = 10


def read_caselist(path: Path, including: tuple[Path, ...] = ()) -> list[str]:
    """Return the names in a list, and in the lists that it names, as dEQP's mustpass files do."""
    if path.resolve() in including:
        raise Error(f"the case list {path} includes itself")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Error(f"cannot read the case list {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise Error(f"the case list {path} is not UTF-8 text") from error

    names = []
    for line in text.splitlines():
        name = line.partition("#")[0].strip()
        if name.endswith(".txt"):
            names += read_caselist(path.parent / name, (*including, path.resolve()))
        elif name and not name.startswith("GROUP: "):  # the form in which dEQP lists its cases
            names.append(name.removeprefix("TEST: "))
    if not names and not including:
        raise Error(f"the case list {path} is empty")
    return list(dict.fromkeys(names))


def listed(names: list[str], wanted: list[str], spelling: Callable[[str], str]) -> list[str]:
    known = {spelling(name) for name in names}
    if unknown := [repr(name) for name in wanted if spelling(name) not in known]:
        more = [f"and {len(unknown) - _SHOWN:,} more"] if len(unknown) > _SHOWN else []
        exact = ", in the suite's letter case" if spelling("A") == "A" else ""
        raise Error(
            f"these names in the case list match no test:{bullets(unknown[:_SHOWN] + more)}\n"
            f"A line is one test's whole name{exact}; --filter takes patterns."
        )
    spelled = {spelling(name) for name in wanted}
    return [name for name in names if spelling(name) in spelled]


def filtered(
    names: list[str], filters: list[re.Pattern[str]], excludes: list[re.Pattern[str]]
) -> list[str]:
    for pattern in filters:
        if not any(map(pattern.search, names)):
            raise Error(f"--filter {pattern.pattern!r} matches no test; one is {names[0]!r}")
    if filters:
        names = [name for name in names if any(pattern.search(name) for pattern in filters)]
    for pattern in excludes:
        names = [name for name in names if not pattern.search(name)]
    if not names:
        raise Error("--exclude leaves no test")
    return names


def shard(text: str | None, env: Environment) -> tuple[int, int]:
    """Return I and N.  GitLab sets CI_NODE_TOTAL in every job, and the index in parallel ones."""
    source = f"--shard {text}"
    if text is None:
        if not env.get("CI_NODE_INDEX"):
            return 1, 1
        text = f"{env['CI_NODE_INDEX']}/{env.get('CI_NODE_TOTAL', '')}"
        source = f"CI_NODE_INDEX/CI_NODE_TOTAL is {text}"
    match = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise Error(f"{source}: expected I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])
