# SPDX-License-Identifier: MIT
"""Keeps patches/ and the hooks in the Mesa tree in step, in both directions.

The tag "applied" names the git tree that the patches gave when the two last agreed.  A file that
differs from it holds edits that no patch has yet, and is never overwritten.
"""

import os
import re
import shlex
import signal
import tempfile
import textwrap
from dataclasses import dataclass, field
from email.utils import formatdate
from pathlib import Path

from . import process
from .console import Error, bullets, say
from .mesa_tree import UPSTREAM, MesaTree

_APPLIED = "applied"


@dataclass
class Patch:
    path: Path
    header: str  # the mail's headers and the commit message
    files: set[str] = field(default_factory=set)


def _read(tree: MesaTree, directory: Path) -> list[Patch]:
    series = []
    for path in sorted(directory.glob("*.patch")):
        text = path.read_text(errors="surrogateescape")
        header = re.split(r"^(?:---$|diff --git )", text, maxsplit=1, flags=re.MULTILINE)[0]
        try:
            files = {row.split("\t", 2)[2] for row in tree.names("apply", "--numstat", path)}
        except Error as error:
            raise Error(f"{path} is not a valid patch: {error}") from error
        series.append(Patch(path, header, files))
    return series


def _apply_to_index(scratch: MesaTree, patch: Patch) -> None:
    try:
        scratch.git("apply", "--cached", "--whitespace=nowarn", patch.path)
    except Error as error:
        raise Error(f"{patch.path} does not apply to Mesa: {error}") from error


def _patched_tree(tree: MesaTree, series: list[Patch]) -> str:
    with tree.scratch_index() as scratch:
        for patch in series:
            _apply_to_index(scratch, patch)
        return scratch.git("write-tree").strip()


def _applied(tree: MesaTree) -> str:
    return _APPLIED if tree.git("tag", "--list", _APPLIED) else UPSTREAM


def _mark_applied(tree: MesaTree, tree_id: str) -> None:
    tree.git("update-ref", f"refs/tags/{_APPLIED}", tree_id)


def _conflict(tree: MesaTree, applied: str, files: set[str]) -> Error:
    git, names = shlex.join(["git", "-C", str(tree.path)]), shlex.join(sorted(files))
    steps = [
        f"{git} diff {applied} -- {names} > edits.diff",
        f"{git} restore --source={applied} -- {names}",
        "./gpu-av patches",
        f"patch --merge -p1 -d {shlex.quote(str(tree.path))} < edits.diff",
    ]
    return Error(
        "patches/ has changed for files that have edits which are in no patch:"
        f"{bullets(sorted(files))}\n"
        f"Nothing was touched.  To put the edits on top of the new patches:{bullets(steps)}"
    )


def apply(tree: MesaTree, directory: Path) -> list[Patch]:
    """Bring the tree up to date with the patches, writing only files whose contents change."""
    series = _read(tree, directory)
    wanted = _patched_tree(tree, series)
    applied = _applied(tree)
    changed = tree.differences(applied, wanted)
    if not changed:
        return series

    current = tree.snapshot(changed)
    outdated = changed & tree.differences(current, wanted)
    edited = outdated & tree.differences(current, applied)
    if edited:
        raise _conflict(tree, applied, edited)

    if outdated:
        say(f"applying patches/ to {len(outdated)} of Mesa's files")
    # Written aside and renamed: an interruption must not leave what looks like an edit.
    aside = tree.path / ".git" / "patched"
    with tree.scratch_index(wanted) as scratch:
        kept = outdated & scratch.names("ls-files")
        scratch.git("checkout-index", "--force", f"--prefix={aside}/", "--", *kept)
    for name in sorted(outdated):
        if name in kept:
            (tree.path / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / name).replace(tree.path / name)
        else:
            (tree.path / name).unlink()
    _mark_applied(tree, wanted)
    return series


def unsaved(tree: MesaTree) -> set[str]:
    """Return Mesa's files that hold edits which no patch has yet."""
    return tree.differences(_applied(tree), tree.snapshot(tree.edited_files()))


def _header(directory: Path, message: str) -> str:
    subject, _, body = textwrap.dedent(message).strip().partition("\n")
    if not subject:
        raise Error("the message is empty")
    if re.search(r"^(---$|diff --git )", body, flags=re.MULTILINE):
        raise Error('a line "---" or "diff --git" in the message would end it for git am')
    author = process.probe(["git", "-C", directory.parent, "var", "GIT_AUTHOR_IDENT"])
    if author is None:
        raise Error("a patch needs an author: set user.name and user.email with git config")
    body = body.strip("\n")
    return (
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001\n"
        f"From: {author.rpartition('>')[0]}>\n"
        f"Date: {formatdate(localtime=True)}\n"
        f"Subject: [PATCH] {subject}\n"
        "MIME-Version: 1.0\n"
        "Content-Type: text/plain; charset=UTF-8\n"
        "Content-Transfer-Encoding: 8bit\n"
        "\n" + (f"{body}\n" if body else "")
    )


def _find_or_add(series: list[Patch], directory: Path, name: str, message: str | None) -> Patch:
    parsed = re.fullmatch(r"(?:patches/)?(\d{4}-)?([\w-]+)(?:\.patch)?", name)
    if parsed is None:
        raise Error(f'"{name}" cannot name a patch: use letters, digits, "-" and "_"')
    number, stem = parsed.groups()

    for patch in series:
        if patch.path.stem[5:] == stem and patch.path.stem.startswith(number or ""):
            if message is not None:
                patch.header = _header(directory, message)
            return patch

    if message is None:
        known = ", ".join(patch.path.stem for patch in series) or "none"
        raise Error(f'there is no patch "{name}" (there are: {known}); --message creates it')
    last = max((int(p.path.name[:4]) for p in series if p.path.name[:4].isdigit()), default=0)
    patch = Patch(
        directory / f"{number or f'{last + 1:04}-'}{stem}.patch", _header(directory, message)
    )
    series.append(patch)
    series.sort(key=lambda other: other.path)
    return patch


def _edited_name(tree: MesaTree, file: str, edited: set[str]) -> str:
    """Resolve a path, given from the Mesa tree or from the current directory."""
    root = tree.path.resolve()
    for path in ((root / file).resolve(), Path(file).resolve()):
        if path.is_relative_to(root) and str(path.relative_to(root)) in edited:
            return str(path.relative_to(root))
    raise Error(f"{file} is not a changed file of Mesa's in {tree.path}")


def _merge(tree: MesaTree, file: str, old: str, last: str, snapshot: str) -> str | None:
    """Return the file as the git tree "old" has it, with the edits since "last", if they fit."""
    with tempfile.TemporaryDirectory(prefix="gpu-av-merge-") as directory:
        paths = [Path(directory, name) for name in ("old", "last", "edited")]
        try:
            for path, version in zip(paths, (old, last, snapshot), strict=True):
                path.write_bytes(os.fsencode(tree.git("show", f"{version}:{file}")))
            return tree.git("merge-file", "--stdout", *paths)
        except Error:
            return None


def _restack(
    tree: MesaTree, series: list[Patch], snapshot: str, targets: dict[str, Patch], moved: set[str]
) -> list[str]:
    """Return the git tree after each patch, once each file's edits are in its target.

    A moved file has all of its changes in its target.
    """
    old = []
    with tree.scratch_index() as scratch:
        for patch in series:
            if patch.files:
                _apply_to_index(scratch, patch)
            old.append(scratch.git("write-tree").strip())

    new = []
    for position, version in enumerate(old):
        with tree.scratch_index(version) as scratch:
            for file, target in targets.items():
                later = [patch for patch in series[position + 1 :] if file in patch.files]
                if position < series.index(target):
                    if file in moved:
                        scratch.git("reset", "--quiet", UPSTREAM, "--", file)
                elif file in moved or not later:
                    scratch.git("reset", "--quiet", snapshot, "--", file)
                elif (text := _merge(tree, file, version, old[-1], snapshot)) is not None:
                    blob = tree.git("hash-object", "-w", "--stdin", stdin=text).strip()
                    mode = tree.git("ls-tree", snapshot, "--", file).split()[0]
                    scratch.git("update-index", "--cacheinfo", f"{mode},{blob},{file}")
                else:
                    raise Error(
                        f"the edits of {file} touch lines that {later[0].path.name} changes, "
                        f"so they cannot go into {target.path.name}"
                    )
            new.append(scratch.git("write-tree").strip())
    return new


def _write(tree: MesaTree, patch: Patch, before: str, after: str) -> Path | None:
    """Write the patch aside, and return where.  Return None if it has no change left."""
    diff = tree.git("diff-tree", "--patch", "--binary", "--stat=72", before, after)
    if not diff:
        return None
    patch.path.parent.mkdir(exist_ok=True)
    unfinished = patch.path.with_suffix(".partial")
    unfinished.write_bytes(os.fsencode(f"{patch.header}---\n{diff}"))
    return unfinished


def _replace(patch: Patch, written: Path | None) -> None:
    if written is None:
        if patch.path.exists():
            patch.path.unlink()
            say(f"removed {patch.path.name}, which has no change left")
    elif patch.path.exists() and patch.path.read_bytes() == written.read_bytes():
        written.unlink()
    else:
        written.replace(patch.path)
        say(f"wrote {patch.path.name}")


def refresh(
    tree: MesaTree,
    directory: Path,
    into: str | None = None,
    files: tuple[str, ...] = (),
    message: str | None = None,
) -> None:
    """Save each file's edits in the named patch, or else in the last patch that changes it.

    A named file that has no edits moves there with all of its hooks.
    """
    series = apply(tree, directory)
    snapshot = tree.snapshot(tree.edited_files())
    edited = tree.differences(_applied(tree), snapshot)
    targets = {file: patch for patch in series for file in patch.files & edited}

    named: set[str] = set()
    if into is not None:
        changed = edited | tree.differences(UPSTREAM, snapshot)
        named = {_edited_name(tree, file, changed) for file in files}
        target = _find_or_add(series, directory, into, message)
        if not named and not target.files:
            raise Error(f'name the files for the new patch "{into}"')
        targets |= dict.fromkeys(named, target)

    unassigned = sorted(edited - targets.keys())
    if unassigned and into is None:
        raise Error(
            f"changed in {tree.path}, but in no patch:{bullets(unassigned)}\n"
            "Assign them: ./gpu-av patches --into NAME [--message TEXT] FILE...\n"
            "A new file of ours belongs under the checkout's src/ instead."
        )

    trees = [f"{UPSTREAM}^{{tree}}", *_restack(tree, series, snapshot, targets, named - edited)]
    written = [_write(tree, patch, *trees[i : i + 2]) for i, patch in enumerate(series)]

    # Half of the new patches may not apply together with half of the old ones.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    try:
        for patch, path in zip(series, written, strict=True):
            _replace(patch, path)
        _mark_applied(tree, trees[-1])
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    if unassigned:
        say(f"still in no patch:{bullets(unassigned)}")
