# SPDX-License-Identifier: MIT
"""Turns a log into records whose fields have the right types, and names what it skips."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from ..console import Error
from .words import counted

Record = dict[str, Any]

COUNTS = ("instructions", "samples", "loads", "stores", "atomics")
IN_PROGRESS = ("time", "line", "stack", "branch", "pass")

_VERSION = 1
_RECORD_START = '{"v":'
_LONGEST_LINE = 48 << 20  # the largest heat map, if it does not compress
_LISTED_SKIPS = 1000


@dataclass(frozen=True)
class _Kind:
    name: str
    fits: Callable[[Any], bool]


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 2**64


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**64


def _list_of(name: str, fits: Callable[[Any], bool]) -> _Kind:
    return _Kind(name, lambda value: type(value) is list and all(map(fits, value)))


def _map_to(name: str, fits: Callable[[Any], bool]) -> _Kind:
    return _Kind(name, lambda value: type(value) is dict and all(map(fits, value.values())))


def _object(**fields: _Kind) -> _Kind:
    def fits(value: Any) -> bool:
        return type(value) is dict and all(
            kind.fits(value[name]) for name, kind in fields.items() if name in value
        )

    return _Kind(f"an object of {', '.join(fields)}", fits)


_TEXT = _Kind("a string", lambda value: type(value) is str)
_FLAG = _Kind("true or false", lambda value: type(value) is bool)
_COUNT = _Kind("a whole number from 0", _is_count)
_AMOUNT = _Kind("a number from 0", _is_amount)
_TEXTS = _list_of("an array of strings", _TEXT.fits)
_INDICES = _list_of("an array of whole numbers", lambda value: type(value) is int)
_TIMES = _map_to("an object of numbers from 0", _is_amount)


def _all(kind: _Kind, names: str) -> dict[str, _Kind]:
    return dict.fromkeys(names.split(), kind)


_SHADER = {
    **_all(_TEXT, "api stage shader entry name file"),
    "specialization": _map_to("an object of whole numbers", lambda value: type(value) is int),
}
_CLOCK = {"unit": _TEXT, "with_checks": _FLAG}
_RUN = _Kind("a string or a whole number", lambda value: type(value) in (str, int))
_COST = {
    **_SHADER,
    **_CLOCK,
    **_all(_AMOUNT, "cycles uncertainty"),
    **dict.fromkeys(COUNTS, _COUNT),
    "run": _RUN,
    "named_by": _TEXT,
    "sources": _map_to("an object of strings", _TEXT.fits),
    "lanes": _Kind("a number from 0 to 1", lambda value: _is_amount(value) and value <= 1),
}
_FRAME = _object(function=_TEXT, file=_TEXT, line=_COUNT, spirv_offset=_COUNT)
_STACK = _list_of("an array of objects of function, file, line", _FRAME.fits)
_FINDING = {
    **_SHADER,
    **_all(_TEXT, "check message vuid access suppress source variable"),
    **_all(_TEXT, "command command_buffer pipeline"),
    **_all(_COUNT, "count line column spirv_offset set binding command_index frame"),
    "ulps": _AMOUNT,
    "invocation": _INDICES,
    "labels": _TEXTS,
    "stack": _STACK,
    "instructions": _TEXTS,
    "backtrace": _TEXTS,
    "resource": _object(name=_TEXT, handle=_TEXT, size=_COUNT, freed=_FLAG),
    "other": _object(
        file=_TEXT, line=_COUNT, spirv_offset=_COUNT, invocation=_INDICES, access=_TEXT
    ),
}

# The fields that the report uses.  Later drivers add others, which are passed over.
_FIELDS: dict[str, dict[str, _Kind]] = {
    "start": {"api": _TEXT, "driver": _TEXT, "checks": _TEXTS, "werror": _FLAG, "run": _RUN},
    "error": _FINDING,
    "warning": _FINDING,
    "time": {**_COST, **_all(_COUNT, "invocations draws")},
    "line": {**_COST, **_all(_COUNT, "line spirv_offset hits"), **_all(_TEXT, "source function")},
    "stack": {**_COST, "stack": _STACK, "hits": _COUNT},
    "branch": {
        **_SHADER,
        **_CLOCK,
        **_all(_COUNT, "line spirv_offset index"),
        "run": _RUN,
        "taken": _list_of("an array of whole numbers from 0", _is_count),
    },
    "pass": {
        **_all(_TEXT, "unit pass command pipeline"),
        "labels": _TEXTS,
        "cycles": _AMOUNT,
        "draws": _COUNT,
        "run": _RUN,
    },
    "heat": {
        **_all(_TEXT, "unit pass cost overdraw"),
        **_all(_COUNT, "frame index width height tile scale"),
        "labels": _TEXTS,
    },
    "frame": {**_CLOCK, "frame": _COUNT, "stages": _TIMES, "labels": _TIMES, "wall_ns": _AMOUNT},
    "printf": {},
    "summary": {
        **_all(_COUNT, "errors warnings suppressed dropped"),
        **_all(_COUNT, "shaders skipped filtered failed"),
        "unchecked": _TEXTS,
        "aborted": _FLAG,
        "run": _RUN,
    },
}

# A finding needs no field: a damaged one is still a finding.
_NEEDED = {
    "time": ("cycles",),
    "line": ("cycles",),
    "stack": ("stack", "cycles"),
    "branch": ("taken",),
    "pass": ("cycles",),
    "frame": ("stages",),
    "heat": ("width", "height", "cost", "overdraw"),
}


@dataclass
class _Skip:
    path: Path
    first: int
    last: int
    reason: str


class Skips:
    """What could not be read.  Neighbouring lines with one reason make one entry."""

    def __init__(self) -> None:
        self._listed: list[_Skip] = []
        self._unlisted = 0

    def add(self, path: Path, line: int, reason: str) -> None:
        last = self._listed[-1] if self._listed else None
        if last and (last.path, last.last + 1, last.reason) == (path, line, reason):
            last.last = line
        elif len(self._listed) < _LISTED_SKIPS:
            self._listed.append(_Skip(path, line, line, reason))
        else:
            self._unlisted += 1

    def messages(self) -> list[str]:
        messages = []
        for skip in self._listed:
            until = f"-{skip.last}" if skip.last > skip.first else ""
            messages.append(f"{skip.path}:{skip.first}{until}: skipped {skip.reason}")
        if self._unlisted:
            messages.append(f"skipped {counted(self._unlisted, 'more part')} of the logs")
        return messages


def _lines(file: TextIO) -> Iterator[str | None]:
    """Yield each line, or None for one that is too long to hold."""
    while line := file.readline(_LONGEST_LINE):
        if len(line) < _LONGEST_LINE or line.endswith("\n"):
            yield line
            continue
        while line and not line.endswith("\n"):
            line = file.readline(_LONGEST_LINE)
        yield None


def _number(text: str) -> float:
    """JSON does not tell 7.0 from 7, and tools that filter a log may write either."""
    number = float(text)
    return int(number) if number.is_integer() else number


_DECODER = json.JSONDecoder(parse_float=_number)


def _object_in(text: str) -> Record | None:
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return value if type(value) is dict else None


def _parse(line: str, skip: Callable[[str], None]) -> Record | None:
    if (whole := _object_in(line)) is not None:
        return whole

    # The next process appends its first record to the line where a killed one stopped.
    start = line.rfind(_RECORD_START)
    if start > 0 and (appended := _object_in(line[start:])) is not None:
        skip("the start of the line, which is not a whole record")
        return appended

    cut = line.startswith("{") and not line.endswith("}")
    skip("a record that is cut off" if cut else "text that is not a JSON object")
    return None


def _checked(raw: Record, skip: Callable[[str], None]) -> Record | None:
    if raw.get("v", _VERSION) != _VERSION:
        skip(f"a record of format version {raw['v']!r:.20}; this report reads {_VERSION}")
        return None
    if raw.get("type") == "start" and isinstance(raw.get("detail"), dict):
        raw = raw["detail"]
    kind = raw.get("type")
    record = {"type": kind}
    if kind == "progress" and raw.get("of") in IN_PROGRESS:
        kind = record["of"] = raw["of"]
        record["run"] = raw["run"] if _RUN.fits(raw.get("run")) else None
    if type(kind) is not str or kind not in _FIELDS:
        skip(f"a record of the unknown type {kind!r:.40}" if kind else "a record without a type")
        return None

    fields, needed = _FIELDS[kind], _NEEDED.get(kind, ())
    for name in needed:
        untimed = name == "cycles" and name not in raw and ("instructions" in raw or "hits" in raw)
        if not untimed and not fields[name].fits(raw.get(name)):
            skip(f'a {kind} record whose "{name}" is missing or not {fields[name].name}')
            return None

    for name, value in raw.items():
        if name in fields and value is not None:
            if fields[name].fits(value):
                record[name] = value
            else:
                skip(f'the field "{name}", which is not {fields[name].name}')
    return record


def read(path: Path, skips: Skips) -> Iterator[tuple[int, Record]]:
    """Yield each record, after the number of its line."""
    number = 0
    has_json = has_other_text = False

    def skip(reason: str) -> None:
        skips.add(path, number, reason)

    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            for line in _lines(file):
                number += 1
                if line is None:
                    skip(f"a line of more than {_LONGEST_LINE:,} characters")
                # Any line can have a byte order mark, since files get concatenated.
                elif line := line.strip("\ufeff \t\n"):
                    raw = _parse(line, skip)
                    has_json |= raw is not None
                    has_other_text |= not _RECORD_START.startswith(line[: len(_RECORD_START)])
                    if raw is not None and (record := _checked(raw, skip)):
                        yield number, record
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from error

    if has_other_text and not has_json:
        raise Error(
            f"{path}:1: this is not a log: MESA_GPU_AV_LOG writes one JSON object on each line, "
            "in UTF-8, uncompressed"
        )


def is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(len(_RECORD_START)) == _RECORD_START
