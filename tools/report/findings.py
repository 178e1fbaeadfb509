# SPDX-License-Identifier: MIT
"""Findings: records merged by site, and the sites of one mistake grouped."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

from .reader import Record
from .room import Room
from .words import base_name, counted, place, shader_title, source_line

SiteKey = tuple[object, ...]

# The most bytes of SPIR-V between two accesses that are taken for parts of one, as when a
# translator loads a vector by component.  That is room for about six instructions.
_NEIGHBOURS = 128
_SHOWN_SITES = 8


@dataclass(slots=True)
class Site:
    key: SiteKey
    example: Record  # the first record, or the one with the most ulps
    log: Path  # where the first record is
    log_line: int
    records: int = 0
    failures: int = 0

    def text(self, field: str) -> str:
        return str(self.example.get(field, ""))

    @property
    def severity(self) -> str:
        return self.text("type")

    @property
    def is_notice(self) -> bool:
        """A warning without a check is about the validation itself, such as what it left out."""
        return self.severity == "warning" and not self.text("check")

    @property
    def check(self) -> str:
        return self.text("check") or "validation"

    @property
    def message(self) -> str:
        return self.text("message") or "no message"

    @property
    def line(self) -> int:
        return int(self.example.get("line", 0))

    @property
    def spirv_offset(self) -> int:
        return int(self.example.get("spirv_offset", 0))

    @property
    def source(self) -> str:
        return source_line(self.text("source")).strip()

    @property
    def place(self) -> str:
        return place(self.text("file"), self.line, self.spirv_offset)

    @property
    def shader(self) -> str:
        if "shader" not in self.example and "stage" not in self.example:
            return ""
        name = self.text("name") or base_name(self.text("file"))
        return shader_title(self.text("stage"), self.text("shader"), name)

    @property
    def where(self) -> str:
        """The shortest text that tells where to look."""
        if self.line:
            return self.place
        return ", ".join(filter(None, [self.shader, self.place])) or self.text("command")

    @property
    def name(self) -> str:
        return f"{self.check} at {self.where}" if self.where else f"{self.check}: {self.message}"

    @property
    def headline(self) -> str:
        return f"{self.severity}: {self.check}: {self.message}"


@dataclass(frozen=True)
class Finding:
    """The sites of one mistake.  The first speaks for them all."""

    sites: list[Site]

    @property
    def first(self) -> Site:
        return self.sites[0]

    @property
    def records(self) -> int:
        return sum(site.records for site in self.sites)

    def _also(self) -> list[str]:
        first, others = self.first, self.sites[1:]
        texts = []
        for site in others[:_SHOWN_SITES]:
            shader = site.shader if site.shader != first.shader else ""
            where = ", ".join(filter(None, [shader, place("", 0, site.spirv_offset)]))
            texts.append(f"{where}: {site.message}" if where else site.message)
        if more := len(others[_SHOWN_SITES:]):
            texts.append(f"and {counted(more, 'more site')}")
        return texts

    def details(self) -> list[tuple[str, str]]:
        """Return names and texts.  A text without a name continues the one before it."""
        site, record = self.first, self.first.example
        seen = counted(self.records, "time")
        if len(self.sites) > 1:
            seen += f" at {len(self.sites):,} sites"
        if (failures := sum(site.failures for site in self.sites)) > self.records:
            seen += f", with {failures:,} failures"
        rows = [
            *_listed("SPIR-V", record.get("instructions", [])),
            *_listed("stack", map(_call, record.get("stack", []))),
            ("shader", site.shader),
            ("seen", seen),
            *_listed("also", self._also()),
            ("difference", f"{record['ulps']:,} ulps" if "ulps" in record else ""),
            ("invocation", _invocation(record)),
            ("other", _other_access(record.get("other", {}))),
            ("variable", site.text("variable")),
            ("resource", _resource(record)),
            ("command", _command(record)),
            ("pipeline", site.text("pipeline")),
            ("labels", " > ".join(record.get("labels", []))),
            ("frame", site.text("frame")),
            *_listed("backtrace", record.get("backtrace", [])),
            ("rule", site.text("vuid")),
            ("suppress", site.text("suppress")),
        ]
        return [(name, text) for name, text in rows if text]


def _listed(name: str, texts: Iterable[str]) -> list[tuple[str, str]]:
    return [("" if index else name, text) for index, text in enumerate(texts)]


def _call(frame: Record) -> str:
    where = place(frame.get("file", ""), frame.get("line", 0))
    return " at ".join(filter(None, [frame.get("function"), where]))


def _invocation(record: Record) -> str:
    return f"({', '.join(map(str, record['invocation']))})" if record.get("invocation") else ""


def _other_access(other: Record) -> str:
    where = place(other.get("file", ""), other.get("line", 0), other.get("spirv_offset", 0))
    who = _invocation(other)
    parts = [other.get("access"), where and f"at {where}", who and f"by invocation {who}"]
    return " ".join(filter(None, parts))


def _resource(record: Record) -> str:
    resource = record.get("resource", {})
    parts = [
        f'"{resource["name"]}"' if "name" in resource else resource.get("handle"),
        counted(resource["size"], "byte") if "size" in resource else "",
        resource.get("freed") and "freed",
        *(f"{field} {record[field]}" for field in ("set", "binding") if field in record),
    ]
    return ", ".join(filter(None, parts))


def _command(record: Record) -> str:
    parts = [
        record.get("command"),
        f"#{record['command_index']}" if "command_index" in record else "",
        f'in command buffer "{record["command_buffer"]}"' if "command_buffer" in record else "",
    ]
    return " ".join(filter(None, parts))


def _key(record: Record) -> SiteKey:
    if "check" not in record:
        fields = "message"
    elif "shader" not in record:
        fields = "vuid command suppress binding"
    elif "spirv_offset" in record:
        fields = "shader stage spirv_offset"
    else:
        fields = "shader stage file line column access variable binding"
    return (record["type"], record.get("check"), *map(record.get, fields.split()))


def _mistake(site: Site) -> Hashable:
    """What the sites of one mistake have in common."""
    if not (site.line or site.spirv_offset):
        return site.key
    # A check on values names no variable, and only its words tell one operation from another.
    subject = tuple(map(site.text, ("set", "binding", "variable")))
    what = subject if any(subject) else re.sub(r"\d\w*", "", site.message)
    callers = tuple(map(_call, site.example.get("stack", [])[1:]))
    if site.line:
        # Shaders share a line if they are built from one file, which the line's text confirms.
        where = site.text("file"), site.line, site.source or site.text("shader")
        return site.severity, site.check, what, callers, where
    return site.severity, site.check, what, callers, site.shader, site.text("access")


def grouped(sites: list[Site]) -> list[Finding]:
    """Return a finding for each mistake, in the order of the sites."""
    alike: dict[Hashable, list[Site]] = {}
    for site in sites:
        alike.setdefault(_mistake(site), []).append(site)

    leaders: dict[SiteKey, SiteKey] = {}
    for group in alike.values():
        group.sort(key=lambda site: site.spirv_offset)
        for before, site in zip([group[0], *group], group, strict=False):
            apart = not site.line and site.spirv_offset - before.spirv_offset > _NEIGHBOURS
            leaders[site.key] = site.key if apart else leaders.get(before.key, before.key)

    findings: dict[SiteKey, Finding] = {}
    for site in sites:
        findings.setdefault(leaders[site.key], Finding([])).sites.append(site)
    return list(findings.values())


class Findings:
    def __init__(self) -> None:
        self.records: Counter[str] = Counter()  # by severity, listed or not
        self.unlisted: Counter[str] = Counter()
        self._sites: dict[SiteKey, Site] = {}
        # Apart, so that a flood of warnings cannot hide an error.
        self.rooms = {kind: Room(f"{kind} sites", 25, 500) for kind in ("error", "warning")}

    def add(self, record: Record, log: Path, log_line: int) -> None:
        severity, key = record["type"], _key(record)
        self.records[severity] += 1
        site = self._sites.get(key)
        if site is None:
            if not self.rooms[severity].admits(record):
                self.unlisted[severity] += 1
                return
            site = self._sites[key] = Site(key, record, log, log_line)
        elif record.get("ulps", 0) > site.example.get("ulps", 0):
            site.example = record
        site.records += 1
        site.failures += record.get("count", 1)

    def ranked(self) -> list[Site]:
        """Errors, then notices, then warnings with contractions last, the largest difference first.

        Otherwise the log's order stands, since the first fault often causes the others.
        """

        def rank(site: Site) -> tuple[bool, bool, bool, float]:
            ulps = site.example.get("ulps", 0)
            return site.severity != "error", not site.is_notice, "ulps" in site.example, -ulps

        return sorted(self._sites.values(), key=rank)

    def grouped(self) -> list[Finding]:
        return grouped(self.ranked())

    def sites(self, severity: str) -> int:
        return sum(site.severity == severity for site in self._sites.values())

    def tally(self) -> str:
        parts = [
            f"{counted(count, severity)} at {counted(self.sites(severity), 'site')}"
            for severity, count in sorted(self.records.items())
        ]
        return ", ".join(parts) or "none"
