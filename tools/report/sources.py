# SPDX-License-Identifier: MIT
"""Finds the text of a shader's lines: in the log, or in a directory that the user names."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_LINE_END = re.compile(r"\r\n|\r|\n")
_LARGEST_FILE = 16 << 20


def _inside(directory: Path, file: str) -> Iterator[Path]:
    """The path is the compiling machine's, so try ever shorter ends of it."""
    parts = PurePosixPath(file.replace("\\", "/")).parts
    for start in range(len(parts)):
        try:
            path = directory.joinpath(*parts[start:]).resolve()
            inside = path.is_relative_to(directory.resolve())
            if inside and path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                yield path
        except (OSError, ValueError, RuntimeError):
            continue


def locate(directory: Path | None, file: str) -> Path | None:
    return next(_inside(directory, file), None) if directory else None


def _read(path: Path | None) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace") if path else ""
    except OSError:
        return ""


def _numbered(text: str) -> dict[int, str]:
    return dict(enumerate(_LINE_END.split(text.rstrip()), 1)) if text else {}


def _agrees(lines: dict[int, str], known: dict[int, str]) -> bool:
    """known has the text that records gave for some lines.

    A copy that disagrees with it is numbered otherwise or has been edited since, and would put
    figures beside the wrong code.
    """
    # The driver cuts long lines short, so only their starts are compared.
    return all(lines.get(n, "").split()[:4] == source.split()[:4] for n, source in known.items())


def on_disk(file: str, known: dict[int, str], directory: Path) -> Path | None:
    paths = _inside(directory, file)
    return next((path for path in paths if _agrees(_numbered(_read(path)), known)), None)


def find(
    file: str, known: dict[int, str], embedded: dict[str, str], directory: Path | None
) -> dict[int, str]:
    """Return a file's lines by number."""
    lines = _numbered(embedded.get(file) or _read(locate(directory, file)))
    return lines if _agrees(lines, known) else known
