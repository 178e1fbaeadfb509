# SPDX-License-Identifier: MIT
"""The fork: Mesa's release, the commits of series.py, and one for docs/envvars.rst."""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from .. import mesa_tree, packages, patches, sources
from ..console import Error, bullets, say
from ..layout import Layout, locked
from ..mesa_tree import UPSTREAM, MesaTree
from . import reference, series

_BRANCH = "gpu-av"
_ENVVARS = "docs/envvars.rst"
_NEXT_SECTION = "NIR passes environment variables\n"

# Mesa's docs/submittingpatches.rst requires this disclosure of code that a model wrote.
_TRAILER = "Generated-by: Claude"


@dataclass(frozen=True)
class _Commit:
    author: str
    email: str
    date: str
    message: str


def _read_commit(fork: MesaTree, patch: Path) -> _Commit:
    body = fork.path / ".git" / "body"
    listing = fork.git("mailinfo", body, os.devnull, stdin=os.fsdecode(patch.read_bytes()))
    fields = dict(re.findall(r"^(\w+): (.*)", listing, re.MULTILINE))
    if missing := {"Author", "Email", "Date", "Subject"} - fields.keys():
        raise Error(f"{patch} is not in the format of git am: it has no {min(missing).lower()}")
    message = f"{fields['Subject']}\n\n{os.fsdecode(body.read_bytes())}"
    body.unlink()
    return _Commit(fields["Author"], fields["Email"], fields["Date"], message)


def _add(fork: MesaTree, files: dict[str, series.File]) -> None:
    for name, file in files.items():
        (fork.path / name).parent.mkdir(parents=True, exist_ok=True)
        (fork.path / name).write_bytes(os.fsencode(file.text))
        shutil.copymode(file.source, fork.path / name)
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


def _write_series(layout: Layout, fork: MesaTree, hooks: list[patches.Patch]) -> None:
    commits = {patch.path: _read_commit(fork, patch.path) for patch in hooks}
    subjects = {commit.message.partition("\n")[0]: path for path, commit in commits.items()}

    # A commit without a patch has the author and date of the one before it.
    commit = commits[hooks[0].path]
    for step in series.plan(layout.checkout, subjects):
        if step.patch:
            fork.git("apply", "--cached", "--whitespace=nowarn", step.patch)
        commit = commits[step.patch] if step.patch else replace(commit, message=step.message)
        _add(fork, step.files)
        _commit(fork, commit)

    _document(fork, layout.checkout / "docs")
    _commit(fork, replace(commit, message="docs: add GPU-assisted validation's variables"))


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
        hooks = patches.apply(tree, layout.patches)
        if not hooks:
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
        _write_series(layout, fork, hooks)
        fork.git("reset", "--quiet", "--hard")
        log = fork.git("log", "--reverse", "--format=%h %s", f"{UPSTREAM}..").splitlines()
        fork.path.replace(directory)
    say(
        f'wrote {directory}; after the tag "{UPSTREAM}", Mesa {sources.MESA.version}:{bullets(log)}'
    )
