# SPDX-License-Identifier: MIT
"""The unpacked Mesa: a git repository whose tag "upstream" is the release."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import process, sources
from .console import Error, say

UPSTREAM = "upstream"

# Mesa compiles the commit's id into the drivers.  With these fixed it is the same everywhere.
_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Mesa"), ("EMAIL", "mesa@invalid"), ("DATE", "@1000000000 +0000"))
}


@dataclass(frozen=True)
class MesaTree:
    path: Path
    index: Path | None = None

    def git(self, *arguments: str | Path, stdin: str = "", **variables: str) -> str:
        """Run git here, out of reach of the user's settings and of any enclosing repository."""
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env.update(_IDENTITY, GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        env.update(GIT_DIR=str(self.path / ".git"), GIT_WORK_TREE=str(self.path))
        env.update(variables, GIT_LITERAL_PATHSPECS="1")
        if self.index is not None:
            env["GIT_INDEX_FILE"] = str(self.index)
        return process.capture(["git", *arguments], env, self.path, os.fsencode(stdin))

    def names(self, command: str, *arguments: str | Path) -> set[str]:
        """Run a git command that lists files."""
        return set(self.git(command, "-z", *arguments).split("\0")) - {""}

    def differences(self, old: str, new: str) -> set[str]:
        return self.names("diff-tree", "-r", "--name-only", old, new)

    @contextmanager
    def scratch_index(self, start: str = UPSTREAM) -> Iterator["MesaTree"]:
        """Yield this tree with a private index, so that the user's own is left alone."""
        with tempfile.TemporaryDirectory(prefix="gpu-av-index-") as directory:
            scratch = MesaTree(self.path, Path(directory) / "index")
            scratch.git("read-tree", start)
            yield scratch

    def edited_files(self) -> set[str]:
        """Return the files that differ from the release, apart from the links to ours."""
        names = self.names("diff", "--name-only", "--no-renames", UPSTREAM)
        names |= self.names("ls-files", "--others", "--exclude-standard", "--exclude=__pycache__")
        return {name for name in names if not (self.path / name).is_symlink()}

    def snapshot(self, files: set[str]) -> str:
        """Return the id of a git tree: the release, with these files as they are now."""
        with self.scratch_index() as scratch:
            listing = "".join(f"{name}\0" for name in files)
            scratch.git("update-index", "--add", "--remove", "-z", "--stdin", stdin=listing)
            return scratch.git("write-tree").strip()


def ensure(path: Path, source: sources.Source, downloads: Path, named: Path | None) -> MesaTree:
    """Unpack Mesa unless it is there.  The tree appears whole or not at all."""
    if not path.exists():
        tarball = sources.fetch(source, downloads, named)
        say(f"unpacking Mesa {source.version} into {path}")
        unfinished = MesaTree(path.with_name(f".{path.name}.partial"))
        sources.unpack(tarball, unfinished.path)
        unfinished.git("init", "--quiet", "--initial-branch=main")
        unfinished.git("-c", "core.looseCompression=1", "add", "--all", "--force")
        unfinished.git("-c", "gc.auto=0", "commit", "--quiet", "-m", f"Mesa {source.version}")
        unfinished.git("tag", UPSTREAM)
        shutil.move(unfinished.path, path)

    version = (path / "VERSION").read_text().strip()
    if version != source.version:
        raise Error(
            f"{path} holds Mesa {version}, but this checkout needs {source.version}: "
            "save any edits that you made there, then remove it"
        )
    return MesaTree(path)
