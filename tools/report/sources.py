# SPDX-License-Identifier: MIT
"""Finds the text of a shader's lines: in the log, or in a directory that the user names."""

import re
from pathlib import Path, PurePosixPath

_LINE_END = re.compile(r"\r\n|\r|\n")
_LARGEST_FILE = 16 << 20


def _read(directory: Path, file: str) -> str:
    """The path is the compiling machine's, so try ever shorter ends of it."""
    parts = PurePosixPath(file.replace("\\", "/")).parts
    for start in range(len(parts)):
        try:
            path = directory.joinpath(*parts[start:]).resolve()
            inside = path.is_relative_to(directory.resolve())
            if inside and path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                return path.read_text(encoding="utf-8-sig", errors="replace")
        except (OSError, ValueError):
            continue
    return ""


def find(
    file: str, known: dict[int, str], embedded: dict[str, str], directory: Path | None
) -> dict[int, str]:
    """Return a file's lines by number.

    known has the text that records gave for some lines.  A copy that disagrees with it is
    numbered otherwise or has been edited since, and would put times beside the wrong code.
    """
    text = embedded.get(file) or (_read(directory, file) if directory else "")
    lines = dict(enumerate(_LINE_END.split(text.rstrip()), 1)) if text else {}
    # The driver cuts long lines short, so only their starts are compared.
    agrees = all(lines.get(n, "").split()[:4] == source.split()[:4] for n, source in known.items())
    return lines if agrees else known
