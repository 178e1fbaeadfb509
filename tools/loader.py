# SPDX-License-Identifier: MIT
"""What the dynamic loader makes of our drivers and their paths."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from . import process
from .console import Error


def check_path(directory: Path) -> None:
    """Refuse a directory that cannot be named in a search path."""
    if separator := set(str(directory)) & set(":;"):
        raise Error(f'the loaders would split {directory} at its "{separator.pop()}": use another')


def dependencies(files: Iterable[Path], env: process.Environment) -> tuple[set[Path], list[str]]:
    """Return the libraries that the files load in this environment, and the names not found."""
    loader = {"PATH": os.defpath, "LD_LIBRARY_PATH": env.get("LD_LIBRARY_PATH", "")}
    listing = "".join(process.probe(["ldd", file], loader) or "" for file in files)
    found = {Path(name).resolve() for name in re.findall(r" => (/.*) \(0x", listing)}
    return found, sorted(set(re.findall(r"(\S+) => not found", listing)))
