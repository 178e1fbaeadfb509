# SPDX-License-Identifier: MIT
"""Listing files, and telling whether they have changed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


def walk(directory: Path | str) -> Iterator["os.DirEntry[str]"]:
    """Yield the files and links below a directory, leaving out what git and Python keep there."""
    if not os.path.isdir(directory):
        return
    with os.scandir(directory) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif entry.name not in (".git", "__pycache__"):
                yield from walk(entry.path)


def stamps(files: Iterable["os.PathLike[str]"]) -> list[str]:
    """Return a line for each file that exists, which changes when the file does."""
    rows = []
    for file in files:
        with suppress(FileNotFoundError):
            status = os.stat(file)
            rows.append(f"{os.fspath(file)} {status.st_size} {status.st_mtime_ns}")
    return sorted(rows)
