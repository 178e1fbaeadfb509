# SPDX-License-Identifier: MIT
"""Finds the text of a shader's lines: in the log, or in a directory that the user names."""

import re
from pathlib import Path, PurePosixPath

_LINE_END = re.compile(r"\r\n|\r|\n")
_DIRECTIVE = re.compile(r'\s*#\s*line\s+(\d{1,9})(?:\s+"(.*)")?')
_LARGEST_FILE = 16 << 20


def _path(file: str) -> PurePosixPath:
    return PurePosixPath(file.replace("\\", "/"))


def _numbered(text: str, file: str, wanted: str) -> dict[int, str]:
    """Return the wanted file's lines, as #line directives number them."""
    lines, number, inside = {}, 1, _path(file) == _path(wanted)
    for line in _LINE_END.split(text.removeprefix("\ufeff").rstrip()):
        if directive := _DIRECTIVE.match(line):
            number = int(directive[1])
            if directive[2] is not None:
                inside = _path(directive[2]) == _path(wanted)
            continue
        if inside:
            lines[number] = line
        number += 1
    return lines


def _read(directory: Path, file: str) -> str:
    """The path is the compiling machine's, so try ever shorter ends of it."""
    parts = _path(file).parts
    for start in range(len(parts)):
        try:
            path = directory.joinpath(*parts[start:]).resolve()
            inside = path.is_relative_to(directory.resolve())
            if inside and path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                return path.read_text(encoding="utf-8", errors="replace")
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
    copies = sorted(embedded.items(), key=lambda copy: copy[0] != file)
    if directory:
        copies.append((file, _read(directory, file)))
    for name, text in copies:
        if not text or (name != file and "#line" not in text):
            continue
        lines = _numbered(text, name, file)
        # The driver cuts long lines short, so only their starts are compared.
        if lines and all(
            lines.get(number, "").split()[:4] == source.split()[:4]
            for number, source in known.items()
        ):
            return lines
    return known
