# SPDX-License-Identifier: MIT
"""What outlasts a command: a run's verdicts, and the results with the feature off."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..console import Error, say
from .results import Result, Verdict

_PLAN = "run.json"
_VERDICTS = "verdicts.jsonl"
_REPORTS = ("results.csv", "failures.csv", "junit.xml", "summary.txt", "recheck.txt")
_BASELINES_KEPT = 8


def _append(path: Path, rows: Iterable[object]) -> None:
    """Append in one write, so that shards can share a file, and never onto a line cut short."""
    with path.open("a+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        cut = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
        file.write(("\n" * cut + "".join(f"{json.dumps(row)}\n" for row in rows)).encode())


def _rows(path: Path) -> Iterator[Any]:
    """Yield the whole lines.  The test of a damaged one has no result, and so is run again."""
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):
            yield json.loads(line)


class Baseline:
    """The results with the feature off, for one build and suite."""

    def __init__(self, directory: Path, key: str | None) -> None:
        self.results: dict[str, Result] = {}
        self._path = directory / f"{key}.jsonl" if key else None
        if self._path:
            directory.mkdir(parents=True, exist_ok=True)
            self._path.touch()
            by_age = sorted(directory.glob("*.jsonl"), key=lambda file: file.stat().st_mtime_ns)
            for file in by_age[:-_BASELINES_KEPT]:
                file.unlink(missing_ok=True)
            self.results = {name: Result.from_json(data) for name, data in _rows(self._path)}

    def add(self, results: dict[str, Result]) -> None:
        if self._path:
            _append(self._path, ([name, result.to_json()] for name, result in results.items()))


@dataclass(frozen=True)
class Plan:
    suite: str
    words: str
    selection: str  # a digest of the tests of all shards
    total: int  # their number
    shard: int
    shards: int
    key: str  # a digest of all that the verdicts depend on; empty once merged


class Run:
    """A directory of results."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.logs = directory / "logs"

    def plan(self) -> Plan:
        try:
            return Plan(**json.loads((self.directory / _PLAN).read_text()))
        except OSError as error:
            raise Error(f"{self.directory} holds no results: {_PLAN}: {error.strerror}") from error
        except (ValueError, TypeError) as error:
            raise Error(f"{self.directory / _PLAN} is damaged: {error}") from error

    def verdicts(self) -> dict[str, Verdict]:
        try:
            return {
                row["name"]: Verdict.from_json(row) for row in _rows(self.directory / _VERDICTS)
            }
        except (KeyError, TypeError, ValueError) as error:
            raise Error(f"{self.directory / _VERDICTS} is damaged: {error!r}") from error

    def add(self, verdicts: Iterable[Verdict]) -> None:
        _append(self.directory / _VERDICTS, (verdict.to_json() for verdict in verdicts))

    def check_ours(self) -> None:
        """Refuse a directory with the user's own files, since starting a run removes some."""
        names = {path.name for path in self.directory.iterdir()} if self.directory.exists() else {}
        if _PLAN not in names and any(name != "lock" for name in names):
            raise Error(f"{self.directory} has other files; name a new or empty directory")

    def start(self, plan: Plan) -> None:
        for name in (_VERDICTS, *_REPORTS):
            (self.directory / name).unlink(missing_ok=True)
        shutil.rmtree(self.logs, ignore_errors=True)
        self.logs.mkdir()
        (self.directory / _PLAN).write_text(json.dumps(asdict(plan)) + "\n")

    def resume_or_start(self, plan: Plan, count: int) -> dict[str, Verdict]:
        """Return the verdicts of the same run if it was interrupted, or else start afresh."""
        verdicts = self.verdicts()
        if verdicts and not (self.directory / _REPORTS[0]).exists():
            if self.plan() == plan:
                say(f"resuming: {len(verdicts):,} of {count:,} tests are done")
                return verdicts
            say("starting over: the interrupted run was of another build or other options")
        self.start(plan)
        return {}
