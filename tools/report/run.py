# SPDX-License-Identifier: MIT
"""Everything that a set of logs says, merged."""

from collections import Counter
from pathlib import Path

from . import reader
from .findings import Findings
from .heat import HeatMaps
from .profile import Profile, Rooms
from .progress import Progress
from .room import Room
from .sessions import EMPTY, Gap, Sessions
from .words import counted

UNKNOWN_UNIT = "an unknown unit"


class Run:
    def __init__(
        self, logs: list[Path], keep_sources: bool = False, keep_heat: bool = False
    ) -> None:
        self.logs = logs
        self.skips = reader.Skips()
        self.findings = Findings()
        self.profiles: dict[str, Profile] = {}  # by unit: different clocks are never added
        self.sources: dict[str, dict[str, str]] = {}  # by shader hash and file
        self.sessions = Sessions()
        self.heat = HeatMaps()
        self.records: Counter[str] = Counter()  # by type
        self._empty_logs: list[Path] = []
        self._keep_sources = keep_sources
        self._keep_heat = keep_heat
        self._progress = Progress()
        self._texts: dict[str, str] = {}  # shaders share the files that they include
        self._rooms = Rooms.empty()
        self._source_room = Room("source files", 50, 300)
        # A line record need not name its unit.  It is then its shader's, which may come later.
        self._waiting = Profile(UNKNOWN_UNIT, self._rooms)
        self._units: dict[object, str] = {}
        for log in logs:
            self._add_log(log)

    def _profile(self, unit: str) -> Profile:
        if unit not in self.profiles:
            self.profiles[unit] = Profile(unit, self._rooms)
        return self.profiles[unit]

    def _add_measured(self, record: reader.Record, log: Path) -> None:
        if "unit" not in record and record["type"] in ("line", "stack", "branch"):
            self._waiting.add(record, log)
            return

        profile = self._profile(record.get("unit", UNKNOWN_UNIT))
        profile.add(record, log)
        if (key := (record.get("stage", ""), record.get("shader", ""))) in profile.codes:
            self._units[key] = profile.unit

    def _add(self, record: reader.Record, log: Path, number: int) -> None:
        kind = record["type"]
        self.records[kind] += 1
        embedded = record.pop("sources", {})
        if self._keep_sources:
            for file, text in embedded.items():
                self._add_source(record.get("shader", ""), file, text)

        if kind in ("error", "warning"):
            self.findings.add(record, log, number)
        elif kind == "start":
            self.sessions.add_start(record)
        elif kind == "summary":
            self.sessions.add_summary(record)
            self._progress.discard(record.get("run"))
        elif kind == "progress":
            self._progress.add(record)
        elif kind == "heat":
            if self._keep_heat:
                self.heat.add(record, log, number)
        elif kind != "printf":
            if "run" in record:
                self._progress.discard(record["run"], [kind])
            self._add_measured(record, log)

    def _add_log(self, log: Path) -> None:
        before = self.records.total()
        for number, record in reader.read(log, self.skips):
            self._add(record, log, number)
        for record in self._progress.take():
            self._add_measured(record, log)

        # A shader that never ran has no time record.
        usual = next(iter(self._units.values()), UNKNOWN_UNIT)
        for key, code in self._waiting.codes.items():
            self._profile(self._units.get(key, usual)).adopt(code)
        self._waiting.codes.clear()
        self._units.clear()
        for profile in self.profiles.values():
            profile.end_log()
        self.sessions.end_log()
        if self.records.total() == before:
            self._empty_logs.append(log)

    def _add_source(self, digest: str, file: str, text: str) -> None:
        if file not in self.sources.get(digest, {}) and self._source_room.admits(
            digest, file, "" if text in self._texts else text
        ):
            self.sources.setdefault(digest, {})[file] = self._texts.setdefault(text, text)

    @property
    def title(self) -> str:
        logs = str(self.logs[0]) if len(self.logs) == 1 else counted(len(self.logs), "log")
        return ": ".join(filter(None, [logs, ", ".join(sorted(self.sessions.drivers))]))

    @property
    def verdict(self) -> str:
        """The findings in a few words.  Having looked for none is not the same as finding none."""
        if self.sessions.checks or self.findings.records:
            verdict = self.findings.tally()
        elif self.sessions.started:
            verdict = "no check was on"
        else:
            verdict = "the logs name no check that was on"
        gaps = " and ".join(dict.fromkeys(gap.name for gap in self.gaps()))
        return f"{verdict}; {gaps}" if gaps else verdict

    def gaps(self) -> list[Gap]:
        """What keeps the run from being a pass, whatever it found."""
        empty = [Gap(EMPTY, f"{log} has no records") for log in self._empty_logs]
        return empty + self.sessions.gaps()

    def notes(self) -> list[str]:
        """What else makes the report less than the whole truth."""
        notes = self.sessions.notes()
        if (unwritten := self.sessions.totals["errors"] - self.findings.records["error"]) > 0:
            notes.append(
                f"the driver counted {counted(unwritten, 'more error')} than the logs hold; "
                "MESA_GPU_AV_MAX_REPORTS=0 writes all repeats"
            )
        if self.records["printf"]:
            notes.append(f"{counted(self.records['printf'], 'print')} in the logs, not shown here")
        if self.records["heat"] and not self._keep_heat:
            notes.append(f"{counted(self.records['heat'], 'heat map')}, which --html shows")
        rooms = [*self.findings.rooms.values(), *self._rooms]
        rooms += [self._source_room, self._progress.room, self.heat.room]
        return notes + [room.note() for room in rooms if room.refused]
