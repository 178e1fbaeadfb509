# SPDX-License-Identifier: MIT
"""The fork: Mesa's release, a commit for each patch, and one for docs/envvars.rst.

Each of our files comes in the first commit that needs it: the first whose lines name it, or
name a file that does, in an #include or in a meson.build.
"""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from .. import mesa_tree, packages, patches, sources
from ..console import Error, bullets, say
from ..files import walk
from ..layout import Layout, locked
from ..mesa_tree import UPSTREAM, MesaTree
from . import reference

_BRANCH = "gpu-av"
_ENVVARS = "docs/envvars.rst"
_NEXT_SECTION = "NIR passes environment variables\n"
_LEFT_BY_EDITORS = ("*~", ".*.sw?", "*.orig", "*.rej")

# Mesa's docs/submittingpatches.rst requires this disclosure of code that a model wrote.
_TRAILER = "Generated-by: Claude"


@dataclass(frozen=True)
class _Commit:
    author: str
    email: str
    date: str
    message: str


def _named(file: PurePath, text: str, ours: set[PurePath]) -> set[PurePath]:
    """Return those of our files that these lines of a file name."""
    if file.name == "meson.build":
        paths = {
            PurePath(os.path.normpath(file.parent / name))
            for name in re.findall(r"'([\w./-]*\w)'", text)
        }
        return {our for our in ours if our in paths or our.parent in paths - {file.parent}}
    includes = re.findall(r'#\s*include\s*["<](?:\.\./)*([^">]+)', text)
    return {our for our in ours if any(our.match(name) for name in includes)}


def _needed(checkout: Path, patch: Path, ours: set[PurePath]) -> set[PurePath]:
    """Return those of our files that the tree needs once it has the patch."""
    pending = []
    for diff in re.split(r"^\+\+\+ b/", patch.read_text(errors="replace"), flags=re.MULTILINE)[1:]:
        name, *lines = diff.splitlines()
        pending.append((PurePath(name), "\n".join(line for line in lines if line[:1] == "+")))

    needed: set[PurePath] = set()
    while pending:
        for file in _named(*pending.pop(), ours - needed):
            needed.add(file)
            pending.append((file, (checkout / file).read_text(errors="replace")))
    return needed


def _read_commit(fork: MesaTree, patch: Path) -> _Commit:
    body = fork.path / ".git" / "body"
    listing = fork.git("mailinfo", body, os.devnull, stdin=os.fsdecode(patch.read_bytes()))
    fields = dict(re.findall(r"^(\w+): (.*)", listing, re.MULTILINE))
    if missing := {"Author", "Email", "Date", "Subject"} - fields.keys():
        raise Error(f"{patch} is not in the format of git am: it has no {min(missing).lower()}")
    message = f"{fields['Subject']}\n\n{os.fsdecode(body.read_bytes())}"
    body.unlink()
    return _Commit(fields["Author"], fields["Email"], fields["Date"], message)


def _add(fork: MesaTree, checkout: Path, files: set[PurePath]) -> None:
    for file in files:
        (fork.path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(checkout / file, fork.path / file)
    fork.git("update-index", "--add", "-z", "--stdin", stdin="".join(f"{f}\0" for f in files))


def _commit(fork: MesaTree, commit: _Commit) -> None:
    """Commit the index.  The same checkout always gives the same ids."""
    values = {"NAME": commit.author, "EMAIL": commit.email, "DATE": commit.date}
    who = {f"GIT_{role}_{key}": values[key] for role in ("AUTHOR", "COMMITTER") for key in values}
    message = f"{commit.message.replace(_TRAILER, '').strip()}\n\n{_TRAILER}\n"
    tree = fork.git("write-tree").strip()
    made = fork.git("commit-tree", "-p", "HEAD", tree, stdin=message, **who)
    fork.git("update-ref", "HEAD", made.strip(), **who)


def _document(fork: MesaTree, docs: Path) -> None:
    before, found, after = fork.git("show", f":{_ENVVARS}").partition(_NEXT_SECTION)
    if not found:
        raise Error(f'Mesa\'s {_ENVVARS} has no section "{_NEXT_SECTION.strip()}" to precede')
    (fork.path / _ENVVARS).parent.mkdir(exist_ok=True)
    text = before + reference.envvars_section(docs) + found + after
    (fork.path / _ENVVARS).write_bytes(os.fsencode(text))
    fork.git("update-index", _ENVVARS)


def _write_series(layout: Layout, fork: MesaTree, series: list[patches.Patch]) -> None:
    files = (PurePath(entry.path) for entry in walk(layout.checkout / "src"))
    ours = {
        f.relative_to(layout.checkout) for f in files if not any(map(f.match, _LEFT_BY_EDITORS))
    }

    commits = [_read_commit(fork, patch.path) for patch in series]
    for patch, commit in zip(series, commits, strict=True):
        needed = _needed(layout.checkout, patch.path, ours)
        ours -= needed
        fork.git("apply", "--cached", "--whitespace=nowarn", patch.path)
        _add(fork, layout.checkout, needed)
        _commit(fork, commit)

    if ours:
        _add(fork, layout.checkout, ours)
        _commit(fork, replace(commits[-1], message="gpu_av: add the files that are not built"))
    _document(fork, layout.checkout / "docs")
    _commit(fork, replace(commits[-1], message="docs: add GPU-assisted validation's variables"))


def export(layout: Layout, directory: Path, tarball: Path | None) -> None:
    directory = directory.resolve()
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise Error(f"{directory} exists and is not an empty directory")
    directory.parent.mkdir(parents=True, exist_ok=True)

    with (
        locked(layout.work),
        tempfile.TemporaryDirectory(prefix=".gpu-av-", dir=directory.parent) as name,
    ):
        packages.ensure(tuple(need for need in packages.BUILD if need.name in ("git", "xz")))
        tree = mesa_tree.ensure(layout.mesa, sources.MESA, layout.downloads, tarball)
        series = patches.apply(tree, layout.patches)
        if not series:
            raise Error(f"{layout.patches} has no patch")
        if unsaved := patches.unsaved(tree):
            raise Error(
                f"run ./gpu-av patches first; no patch has the edits of:{bullets(sorted(unsaved))}"
            )

        fork = MesaTree(Path(name) / "mesa")
        fork.path.mkdir()
        fork.git("init", "--quiet", f"--initial-branch={_BRANCH}")
        shutil.copytree(
            tree.path / ".git" / "objects", fork.path / ".git" / "objects", dirs_exist_ok=True
        )
        release = tree.git("rev-parse", UPSTREAM).strip()
        for ref in ("HEAD", f"refs/tags/{UPSTREAM}"):
            fork.git("update-ref", ref, release)
        fork.git("read-tree", "HEAD")
        _write_series(layout, fork, series)
        fork.git("reset", "--quiet", "--hard")
        log = fork.git("log", "--reverse", "--format=%h %s", f"{UPSTREAM}..").splitlines()
        fork.path.replace(directory)
    say(
        f'wrote {directory}; after the tag "{UPSTREAM}", Mesa {sources.MESA.version}:{bullets(log)}'
    )
