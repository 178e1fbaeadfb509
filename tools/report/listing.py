# SPDX-License-Identifier: MIT
"""A shader's source, highlighted, with the cost and the findings of each line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from . import disassembly, sources
from .cost import Measure
from .findings import Site
from .profile import Code, Line, Place
from .words import place, source_line

# A longer file is shown only around the lines that have a cost or a finding.
_WHOLE_FILE = 200
_CONTEXT = 3
_MOST_OFFSETS = 60
_INSTRUCTIONS_BEFORE = 8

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
    place: Place
    tokens: Tokens
    line: Line | None
    sites: list[Site]
    after_gap: bool = False

    @property
    def number(self) -> str:
        return str(self.place.line or f"{self.place.spirv_offset:#x}")


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]
    note: str = ""


@dataclass(frozen=True)
class Listing:
    code: Code
    sections: list[Section]
    total: float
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
            where = Place(file, number, 0)
            yield Row(where, row, times.get(number), sites.get(number, []), after_gap)


def _module_section(
    digest: str, costs: dict[int, Line], sites: dict[int, list[Site]], directory: Path | None
) -> Section:
    """An instruction's operands are made by those before it, so they are shown too."""
    marked, note = costs.keys() | sites.keys(), ""
    try:
        text = disassembly.instructions(digest, directory)
    except disassembly.Unavailable as reason:
        text, note = {}, f"To see the instructions, {reason}."

    offsets = sorted(text.keys() | marked)
    steps = range(-_INSTRUCTIONS_BEFORE, 2)
    shown = {n + step for n, offset in enumerate(offsets) if offset in marked for step in steps}
    rows: list[Row] = []
    for n, offset in enumerate(offsets):
        if n in shown:
            absent = "comment", place("", 0, offset) or "no line"
            tokens = [("", source_line(text[offset])) if offset in text else absent]
            where, after_gap = Place("", 0, offset), bool(rows) and n - 1 not in shown
            rows.append(Row(where, tokens, costs.get(offset), sites.get(offset, []), after_gap))
    return Section("without debug information", rows, note)


def build(
    code: Code,
    measure: Measure,
    sites: list[Site],
    embedded: dict[str, str],
    directory: Path | None,
    most_lines: int,
) -> Listing:
    hottest = sorted(code.lines.items(), key=lambda item: -measure.of(item[1]))[:most_lines]
    costs: dict[str, dict[int, Line]] = {}
    costs_by_offset: dict[int, Line] = {}
    for where, line in hottest:
        if where.line:
            costs.setdefault(where.file, {})[where.line] = line
        elif len(costs_by_offset) < _MOST_OFFSETS:
            costs_by_offset[where.spirv_offset] = line
    marks: dict[str, dict[int, list[Site]]] = {}
    marks_by_offset: dict[int, list[Site]] = {}
    for site in sites:
        if site.line:
            marks.setdefault(site.text("file"), {}).setdefault(site.line, []).append(site)
        else:
            marks_by_offset.setdefault(site.spirv_offset, []).append(site)

    sections = []
    for file in dict.fromkeys([*costs, *marks]):
        lines, found = costs.get(file, {}), marks.get(file, {})
        known = {number: at[0].source for number, at in found.items() if at[0].source}
        known |= {number: line.source for number, line in lines.items() if line.source}
        text = sources.find(file, known, embedded, directory)
        sections.append(Section(file, list(_file_rows(file, text, lines, found))))
    if costs_by_offset or marks_by_offset:
        sections.append(_module_section(code.digest, costs_by_offset, marks_by_offset, directory))

    most = measure.of(hottest[0][1]) if hottest else 0
    shown = sum(map(len, costs.values())) + len(costs_by_offset)
    return Listing(code, sections, measure.of(code.line_cost), most, len(code.lines) - shown)
