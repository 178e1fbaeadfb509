# SPDX-License-Identifier: MIT
"""Everything that a set of logs says, merged."""

from collections import Counter
from pathlib import Path

from . import reader
from .findings import Findings
from .profile import Profile, Rooms
from .reader import Record
from .room import Room
from .words import counted

_APIS = {"vulkan": "Vulkan", "opengl": "OpenGL"}
UNKNOWN_UNIT = "an unknown unit"


class Run:
    def __init__(self, logs: list[Path], keep_sources: bool = False) -> None:
        self.logs = logs
        self.skips = reader.Skips()
        self.findings = Findings()
        self.profiles: dict[str, Profile] = {}  # by unit: different clocks are never added
        self.sources: dict[str, dict[str, str]] = {}  # by shader hash and file
        self.drivers: set[str] = set()
        self.checks: set[str] = set()
        self.records: Counter[str] = Counter()  # by type
        self.totals: Counter[str] = Counter()  # of the summaries' fields
        self._empty_logs: list[Path] = []
        self._keep_sources = keep_sources
        self._texts: dict[str, str] = {}  # shaders share the files that they include
        self._rooms = Rooms.empty()
        self._source_room = Room("source files", 50, 300)
        for log in logs:
            self._add_log(log)

    def _profile(self, unit: str) -> Profile:
        if unit not in self.profiles:
            self.profiles[unit] = Profile(unit, self._rooms)
        return self.profiles[unit]

    def _add_log(self, log: Path) -> None:
        before = self.records.total()
        # A line record need not name its unit.  It is then its shader's, which may come later.
        units: dict[object, str] = {}
        waiting = Profile(UNKNOWN_UNIT, self._rooms)

        for record in reader.read(log, self.skips):
            kind = record["type"]
            self.records[kind] += 1
            if kind in ("error", "warning"):
                self.findings.add(record)
            elif kind == "line":
                (self._profile(record["unit"]) if "unit" in record else waiting).add_line(record)
            elif kind == "time":
                profile = self._profile(record.get("unit", UNKNOWN_UNIT))
                profile.add_time(record)
                if self._keep_sources:
                    for file, text in record.get("sources", {}).items():
                        self._add_source(record.get("shader", ""), file, text)
                if (key := (record.get("stage", ""), record.get("shader", ""))) in profile.codes:
                    units[key] = profile.unit
            elif kind == "frame":
                self._profile(record.get("unit", UNKNOWN_UNIT)).add_frame(log, record)
            elif kind == "start":
                self._add_start(record)
            elif kind == "summary":
                self.totals.update({name: record[name] for name in record.keys() - {"type"}})

        for key, code in waiting.codes.items():
            self._profile(units.get(key, UNKNOWN_UNIT)).adopt_lines(code)
        for profile in self.profiles.values():
            profile.end_log()
        if self.records.total() == before:
            self._empty_logs.append(log)

    def _add_start(self, record: Record) -> None:
        api = record.get("api", "")
        self.drivers.add(" on ".join(filter(None, [_APIS.get(api, api), record.get("driver")])))
        self.checks.update(record.get("checks", []))

    def _add_source(self, digest: str, file: str, text: str) -> None:
        if file not in self.sources.get(digest, {}) and self._source_room.admits(
            digest, file, "" if text in self._texts else text
        ):
            self.sources.setdefault(digest, {})[file] = self._texts.setdefault(text, text)

    @property
    def title(self) -> str:
        logs = str(self.logs[0]) if len(self.logs) == 1 else counted(len(self.logs), "log")
        return ": ".join(filter(None, [logs, ", ".join(sorted(self.drivers))]))

    @property
    def verdict(self) -> str:
        """The findings in a few words.  Having looked for none is not the same as finding none."""
        if self.checks or self.findings.records:
            return self.findings.tally()
        return "no check was on" if self.records["start"] else "the logs name no check that was on"

    def notes(self) -> list[str]:
        """What makes the report less than the whole truth."""
        notes = [f"{log} has no records" for log in self._empty_logs]
        if (unfinished := self.records["start"] - self.records["summary"]) > 0:
            notes.append(
                f"no summary for {unfinished:,} of {counted(self.records['start'], 'device')}: "
                "the program was killed or is still running, or the log is cut short"
            )
        if (unwritten := self.totals["errors"] - self.findings.records["error"]) > 0:
            notes.append(
                f"the driver counted {counted(unwritten, 'more error')} than the logs hold; "
                "MESA_GPU_AV_MAX_REPORTS=0 writes all repeats"
            )
        for field, noun, text in (
            ("suppressed", "finding", "{} suppressed"),
            ("dropped", "record", "{} dropped by the driver, for lack of room"),
            ("skipped", "shader", "{} left uninstrumented"),
        ):
            if self.totals[field]:
                notes.append(text.format(counted(self.totals[field], noun)))
        if self.records["printf"]:
            notes.append(f"{counted(self.records['printf'], 'print')} in the logs, not shown here")
        rooms = [*self.findings.rooms.values(), *self._rooms, self._source_room]
        return notes + [room.note() for room in rooms if room.refused]
