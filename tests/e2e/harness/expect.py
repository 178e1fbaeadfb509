# SPDX-License-Identifier: MIT
"""Expectations about a process's log, standard error and debug messages."""

import json
import re
import sys
import time
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from .errors import Failure
from .process import Process
from .shader import Shader

Record = dict[str, Any]

ABSENT = None
PRESENT = ...

# A record of these types fails the test unless the test expects it.
_FINDINGS = ("error", "warning", "printf")
_COUNTERS = ("errors", "warnings", "suppressed", "dropped", "shaders", "sites", "skipped")
_SHOWN = 8
_EXECUTOR = "^amdgpu-emu: "
_FORMAT_1_TYPES = {"start", "error", "warning", "time", "frame", "line", "printf", "summary"}


def between(least: int, most: int) -> range:
    return range(least, most + 1)


def at_least(least: int) -> range:
    return range(least, sys.maxsize)


def _matches(key: str, wanted: Any, value: Any) -> bool:
    if wanted is ABSENT or wanted is PRESENT or value is None:
        return (wanted is ABSENT) == (value is None)
    if isinstance(wanted, dict):
        return all(_matches(name, item, value.get(name)) for name, item in wanted.items())
    if isinstance(wanted, set):
        return any(_matches(key, item, value) for item in wanted)
    if isinstance(wanted, range):
        return isinstance(value, int) and value in wanted
    if key in ("address", "handle") and isinstance(wanted, int):
        return int(value, 16) == wanted
    if key == "invocation":
        return len(value) >= len(wanted) and all(map(_matches, [""] * 3, wanted, value))
    if key == "source":
        return bool(value.strip() == wanted.strip())
    if isinstance(wanted, str) and "*" in wanted:
        return fnmatchcase(value, wanted)
    return bool(value == wanted)


def _differences(wanted: Record, record: Record) -> list[str]:
    return [key for key, item in wanted.items() if not _matches(key, item, record.get(key))]


def _select(what: str, records: list[Record], n: int | range, wanted: Record) -> list[Record]:
    found = [record for record in records if not _differences(wanted, record)]
    if _matches("", n, len(found)):
        return found

    lines = [f"expected {n} {what} with {wanted}, and found {len(found)}"]
    for record in sorted(records, key=lambda record: len(_differences(wanted, record)))[:_SHOWN]:
        differences = {key: record.get(key) for key in _differences(wanted, record)}
        lines.append(f"  one differs in {differences}" if differences else f"  {record}")
    raise Failure("\n".join(lines))


class Expect:
    """Each method looks at what has been written once every call so far has returned.

    n is how many must match.  With a driver that executes nothing, no method checks anything.
    """

    def __init__(self, process: Process, log: str, on: bool, executes: bool):
        self.shaders: list[Shader] = []
        self.executes = executes
        self._process, self._log, self._on = process, log, on
        self._records: list[Record] = []
        self._expected: set[int] = set()
        self._summary_is_due = on
        self._executor_messages = 0

    def records(self, kind: str | None = None) -> list[Record]:
        """Return the log's records, without expecting them."""
        *lines, rest = self._process.read(self._log).split("\n")
        if rest:
            raise Failure(f"the log ends in part of a line: {rest}")
        for line in lines[len(self._records) :]:
            try:
                record = json.loads(line.encode(errors="surrogateescape").decode())
            except ValueError as error:
                raise Failure(f"the log has a bad line ({error}): {line!r}") from None
            if record.get("v") != 1 or record["type"] not in _FORMAT_1_TYPES:
                raise Failure(f"the log has a record that is not of format 1: {line}")
            record = record.get("detail", record)
            if None in record.values():
                raise Failure(f"the log has a record with a null: {line}")
            self._records.append(record)
        return [record for record in self._records if kind in (None, record["type"])]

    def await_record(self, kind: str) -> None:
        """Return once the log has one, while the program does nothing."""
        while self.executes and f'"type":"{kind}"' not in self._process.read(self._log):
            if self._process.status is not None:
                raise Failure(f"the log has no {kind}")
            time.sleep(0.05)

    def position(self, fragment: str) -> Record:
        """Return the file, line and source of the one shader line that contains the fragment."""
        found = {
            (name, number, line)
            for shader in self.shaders
            for name, text in shader.files.items()
            for number, line in enumerate(text.splitlines(), 1)
            if fragment in line
        }
        if len(found) != 1:
            raise Failure(f"{len(found)} shader lines contain {fragment!r}")
        file, line, source = found.pop()
        # glslang records an included file as ./NAME.
        return {"file": {file, f"./{file}"}, "line": line, "source": source}

    def record(self, kind: str, n: int | range = 1, at: str = "", **fields: Any) -> list[Record]:
        """Expect records.  at is part of their source line."""
        if not self.executes:
            return []
        if at:
            position = self.position(at)
            if kind == "printf":
                del position["source"]
            fields = position | fields
        found = _select(f"{kind} records", self.records(kind), n, fields)
        self._expected.update(map(id, found))
        return found

    def error(self, check: str, **fields: Any) -> list[Record]:
        return self.record("error", check=check, **fields)

    def warning(self, **fields: Any) -> list[Record]:
        return self.record("warning", **fields)

    def printf(self, text: str, **fields: Any) -> list[Record]:
        return self.record("printf", text=text, **fields)

    def time(self, **fields: Any) -> list[Record]:
        return self.record("time", **fields)

    def summary(self, **fields: Any) -> Record:
        """Expect the devices' summaries to add up to these, and otherwise to agree with the log."""
        self._summary_is_due = False
        summaries = self.records("summary")
        if not summaries:
            raise Failure("the log has no summary")
        total = {key: sum(summary[key] for summary in summaries) for key in _COUNTERS}
        if self.executes:
            usual = {"shaders": at_least(1), "skipped": 0, "dropped": 0, "suppressed": 0}
            usual |= {f"{kind}s": len(self.records(kind)) for kind in ("error", "warning")}
            _select("summary", [total], 1, usual | fields)
        else:
            _select("summary", [total], 1, {"skipped": fields.get("skipped", 0)})
        return total

    def no_summary_needed(self) -> None:
        self._summary_is_due = False

    def no_log(self) -> None:
        self._summary_is_due = False
        _select("records", self.records(), 0, {})

    def stderr(self, pattern: str, n: int | range = 1) -> list[str]:
        """Expect lines in which the regular expression is found."""
        lines = self._process.read("stderr").splitlines()
        found = [line for line in lines if re.search(pattern, line)]
        if self.executes and not _matches("", n, len(found)):
            raise Failure(f"expected {n} lines with /{pattern}/ on stderr, and found {len(found)}")
        return found

    def executor(self, pattern: str) -> None:
        """Expect one message of the executor.  Any other fails the test."""
        self.stderr(_EXECUTOR + pattern)
        self._executor_messages += 1

    def message(self, severity: str, n: int | range = 1, **fields: Any) -> list[Record]:
        """Expect calls of the messenger.  They have an id, text, thread, objects and labels."""
        messages = []
        for line in self._process.read("messages").splitlines():
            kind, *words = line.split(" ")
            message: Record = {"severity": kind, "objects": [], "labels": []}
            for key, _, value in (word.partition("=") for word in words):
                message[key] = [*message[key], unquote(value)] if key in message else unquote(value)
            messages.append(message)
        wanted = {"severity": severity, **fields}
        return _select("messages", messages, n, wanted) if self.executes else []

    def nothing_else(self) -> None:
        """Expect that the process, which has ended, found only what was expected."""
        self.stderr(_EXECUTOR, n=self._executor_messages)
        if not self._on:
            self.no_log()
        unexpected = [
            json.dumps(record)
            for record in self.records()
            if record["type"] in _FINDINGS and id(record) not in self._expected
        ]
        if unexpected and self.executes:
            raise Failure("\n  ".join([f"{len(unexpected)} unexpected:", *unexpected[:_SHOWN]]))
        if self._summary_is_due:
            self.summary()
