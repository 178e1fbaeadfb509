# SPDX-License-Identifier: MIT
"""The manual's tables of words and variables, for the manual page and for Mesa's envvars.rst."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from ..console import Error

INTRODUCTION = (
    "A comma-separated list of words that turns on GPU-assisted validation and shader profiling. "
    "Words apply from left to right, their case does not matter, and `-word` removes one."
)


@dataclass(frozen=True)
class Entry:
    """Both are plain text, but for `code`."""

    term: str
    meaning: str


def _rows(docs: Path, heading: str) -> list[Entry]:
    """Return the rows of each table whose first column has this heading."""
    entries: list[Entry] = []
    for page in sorted(docs.glob("*.md"), key=lambda page: (page.stem != "usage", page)):
        text = re.sub(r"\[([^]\n]+)\]\([^)\n]+\)", r"\1", page.read_text("utf-8"))
        for table in re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", text, re.MULTILINE):
            for row in table.splitlines():
                cells = [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", row)]
                if cells[1] not in (entry.term for entry in entries):
                    entries.append(Entry(cells[1], cells[2]))
    if not entries:
        raise Error(f'no page in {docs} has a table headed "{heading}"')
    return entries


def words(docs: Path) -> list[Entry]:
    return _rows(docs, "word")


def variables(docs: Path) -> list[Entry]:
    return [entry for entry in _rows(docs, "variable") if entry.term.startswith("`MESA_")]


def _rst(text: str, indent: int) -> str:
    margin = " " * indent
    text = re.sub(r"`([^`]+)`(\w?)", lambda m: f"``{m[1]}``" + (m[2] and "\\" + m[2]), text)
    return textwrap.fill(
        text, 79, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False
    )


def envvars_section(docs: Path) -> str:
    title = "GPU-assisted validation environment variables"
    blocks = [f"{title}\n{'-' * len(title)}", ".. envvar:: MESA_GPU_AV", _rst(INTRODUCTION, 3)]
    blocks += [f"{_rst(word.term, 3)}\n{_rst(word.meaning, 6)}" for word in words(docs)]
    for entry in [
        Entry("`MESA_SHADER_TIME=1`", "Adds the word `time` to `MESA_GPU_AV`."),
        *variables(docs),
    ]:
        name = entry.term.strip("`").partition("=")[0]
        blocks += [f".. envvar:: {name}", f"{_rst(entry.term, 3)}\n{_rst(entry.meaning, 6)}"]
    return "".join(f"{block}\n\n" for block in blocks)
