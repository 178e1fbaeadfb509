# SPDX-License-Identifier: MIT
"""Which of our files each commit of the fork adds.  patches/series.ini has the rules."""

import configparser
import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from ..console import Error
from ..files import walk

_LEFT_OVER = ("*~", ".*.sw?", "*.orig", "*.rej", "*.pyc")
_E2E, _E2E_IN_FORK = "tests/e2e/", "src/gpu_av/tests/e2e/"
REST = "gpu_av: add the remaining files"


@dataclass(frozen=True)
class File:
    source: Path
    text: str


@dataclass(frozen=True)
class Step:
    patch: Path | None
    message: str  # without a patch
    files: dict[str, File]  # new or changed, by their path in the fork


def _read(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def _names_file(line: str, holder: PurePath) -> str:
    """Return the file that a line of one of our lists stands for, if it is such a line."""
    if found := re.fullmatch(r"\s*subdir\('(\w+)'\)\s*", line):
        return str(holder.parent / found[1] / "meson.build")
    if found := re.fullmatch(r"\s*'([\w/]+\.c(?:pp)?)',\s*", line):
        return str(holder.parent / found[1])
    if found := re.fullmatch(r"FAMILY\((\w+)\)\s*", line):
        return str(holder.parent / f"nir_gpu_av_{found[1]}.c")
    return ""


class _Tree:
    """Our files, as far as the commits so far have added them."""

    def __init__(self, checkout: Path) -> None:
        paths = [
            Path(entry.path)
            for top in ("src", _E2E)
            if (checkout / top).is_dir()
            for entry in walk(checkout / top)
        ]
        self.waiting = {
            str(path.relative_to(checkout)): path
            for path in paths
            if not any(map(path.match, _LEFT_OVER))
        }
        self._headers = {
            path.name: name for name, path in self.waiting.items() if name[-2:] == ".h"
        }
        self._added: dict[str, File] = {}

    def matching(self, pattern: str) -> list[str]:
        """A pattern may have one group of alternatives, as in a_{b,c}.h."""
        group = re.fullmatch(r"(.*)\{(.*)\}(.*)", pattern)
        patterns = (
            [group[1] + one + group[3] for one in group[2].split(",")] if group else [pattern]
        )
        found = []
        for one in patterns:
            names = [name for name in self.waiting if fnmatchcase(name, one)]
            if not names and not any(fnmatchcase(name, one) for name in self._added):
                raise Error(f'patches/series.ini names "{one}", but there is no such file')
            found += names
        return found

    def included_by(self, text: str) -> list[str]:
        names = (PurePath(name).name for name in re.findall(r'#\s*include\s*"([^"]+)', text))
        return [self._headers[name] for name in names if name in self._headers]

    def add(self, names: list[str]) -> dict[str, File]:
        """Add the files and the headers that they need.  Return what has changed."""
        before = dict(self._added)
        while names:
            if path := self.waiting.pop(name := names.pop(), None):
                self._added[name] = File(path, _read(path))
                names += self.included_by(self._added[name].text)

        for name, file in self._added.items():
            if name.endswith(("meson.build", "_families.h")):
                lines = _read(file.source).splitlines(keepends=True)
                kept = (x for x in lines if _names_file(x, PurePath(name)) not in self.waiting)
                self._added[name] = File(file.source, "".join(kept))
        return {
            name.replace(_E2E, _E2E_IN_FORK, 1) if name.startswith(_E2E) else name: file
            for name, file in self._added.items()
            if before.get(name) != file
        }


def plan(checkout: Path, patches: dict[str, Path]) -> list[Step]:
    """Take the patches in order, by their subjects."""
    rules = configparser.ConfigParser(interpolation=None)
    try:
        rules.read_string((checkout / "patches" / "series.ini").read_text())
    except (OSError, configparser.Error) as error:
        raise Error(f"cannot read patches/series.ini: {error}") from error

    tree, pending, steps = _Tree(checkout), list(patches.values()), []
    for pattern in rules.get("left out", "files", fallback="").split():
        for name in tree.matching(pattern):
            del tree.waiting[name]
    rules.remove_section("left out")

    def add_patch(names: list[str]) -> None:
        patch = pending.pop(0)
        hooks = "".join(re.findall(r"^\+.*\n", _read(patch), re.MULTILINE))
        steps.append(Step(patch, "", tree.add(names + tree.included_by(hooks))))

    for subject in rules.sections():
        commit, patch = rules[subject], patches.get(subject)
        names = [name for one in commit.get("files", "").split() for name in tree.matching(one)]
        if patch in pending:
            while pending[0] != patch:
                add_patch([])
            add_patch(names)
        elif "body" in commit:
            steps.append(Step(None, f"{subject}\n\n{commit['body'].strip()}", tree.add(names)))
        else:
            raise Error(f'patches/series.ini has "{subject}", but no later patch has that subject')

    while pending:
        add_patch([])
    if tree.waiting:
        steps.append(Step(None, REST, tree.add(list(tree.waiting))))
    return steps
