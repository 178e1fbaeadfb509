# SPDX-License-Identifier: MIT
"""A shader's source, highlighted, with the time and the findings of each line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from . import sources
from .findings import Site
from .profile import Code, Line, Place
from .words import source_line

# A longer file is shown only around the lines that have a time or a finding.
_WHOLE_FILE = 200
_CONTEXT = 3
_MOST_MEASURED = 500
_MOST_OFFSETS = 12

_HLSL_SUFFIXES = (".hlsl", ".hlsli", ".slang", ".fx", ".fxh", ".usf", ".ush")
_STYLES = (
    (Comment.Preproc, "macro"),
    (Comment, "comment"),
    (Keyword.Type, "type"),
    (Keyword, "keyword"),
    (Name.Builtin, "type"),
    (Number, "number"),
    (String, "number"),
)

Tokens = list[tuple[str, str]]  # a style and its text


@dataclass(frozen=True)
class Row:
    number: str
    tokens: Tokens
    line: Line | None
    sites: list[Site]
    after_gap: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]


@dataclass(frozen=True)
class Listing:
    code: Code
    sections: list[Section]
    cycles: float
    hottest: float
    left_out: int


def _highlight(lines: list[str], file: str) -> list[Tokens]:
    language = "hlsl" if file.lower().endswith(_HLSL_SUFFIXES) else "glsl"
    lexer = get_lexer_by_name(language, stripnl=False)
    rows: list[Tokens] = [[]]
    # Only one text at a time gets comments of several lines right.
    text = "".join(source_line(line).replace("\r", " ").replace("\n", " ") + "\n" for line in lines)
    for token, value in lexer.get_tokens(text):
        style = next((style for kind, style in _STYLES if token in kind), "")
        for index, piece in enumerate(value.split("\n")):
            if index:
                rows.append([])
            if piece:
                rows[-1].append((style, piece))
    return rows[: len(lines)]


def _stretches(numbers: set[int]) -> Iterator[range]:
    for first in sorted(number for number in numbers if number - 1 not in numbers):
        end = first
        while end in numbers:
            end += 1
        yield range(first, end)


def _file_rows(
    file: str, text: dict[int, str], times: dict[int, Line], sites: dict[int, list[Site]]
) -> Iterator[Row]:
    marked = times.keys() | sites.keys()
    shown = set(text)
    if len(shown) > _WHOLE_FILE:
        shown &= {number + step for number in marked for step in range(-_CONTEXT, _CONTEXT + 1)}
    for index, stretch in enumerate(_stretches(shown | marked)):
        tokens = _highlight([text.get(number, "") for number in stretch], file)
        for number, row in zip(stretch, tokens, strict=True):
            after_gap = index > 0 and number == stretch.start
            yield Row(str(number), row, times.get(number), sites.get(number, []), after_gap)


def build(
    code: Code, sites: list[Site], embedded: dict[str, str], directory: Path | None
) -> Listing:
    hottest = sorted(code.lines.items(), key=lambda item: -item[1].cycles)[:_MOST_MEASURED]
    times: dict[str, dict[int, Line]] = {}
    unplaced: list[tuple[Place, Line]] = []
    for where, line in hottest:
        if where.line:
            times.setdefault(where.file, {})[where.line] = line
        elif len(unplaced) < _MOST_OFFSETS:
            unplaced.append((where, line))
    marks: dict[str, dict[int, list[Site]]] = {}
    for site in sites:
        marks.setdefault(site.text("file"), {}).setdefault(site.line, []).append(site)

    sections = []
    for file in dict.fromkeys([*times, *marks]):
        lines, found = times.get(file, {}), marks.get(file, {})
        known = {number: at[0].source for number, at in found.items() if at[0].source}
        known |= {number: line.source for number, line in lines.items() if line.source}
        text = sources.find(file, known, embedded, directory)
        sections.append(Section(file, list(_file_rows(file, text, lines, found))))
    if unplaced:
        rows = [Row("", [("comment", str(where))], line, []) for where, line in unplaced]
        sections.append(Section("without debug information", rows))

    most = hottest[0][1].cycles if hottest else 0
    shown = sum(map(len, times.values())) + len(unplaced)
    return Listing(code, sections, code.line_cycles, most, len(code.lines) - shown)
