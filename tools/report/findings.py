# SPDX-License-Identifier: MIT
"""Findings, merged by site."""

from collections import Counter
from dataclasses import dataclass

from .reader import Record
from .room import Room
from .words import base_name, counted, place, shader_title, source_line

SiteKey = tuple[object, ...]


@dataclass(slots=True)
class Site:
    key: SiteKey
    example: Record  # the first record, or the one with the most ulps
    records: int = 0
    failures: int = 0

    def text(self, field: str) -> str:
        return str(self.example.get(field, ""))

    @property
    def severity(self) -> str:
        return self.text("type")

    @property
    def check(self) -> str:
        """A warning without a check is about the validation itself."""
        return self.text("check") or "validation"

    @property
    def message(self) -> str:
        return self.text("message") or "no message"

    @property
    def line(self) -> int:
        return int(self.example.get("line", 0))

    @property
    def source(self) -> str:
        return source_line(self.text("source")).strip()

    @property
    def place(self) -> str:
        return place(self.text("file"), self.line, self.example.get("spirv_offset", 0))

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

    def details(self) -> list[tuple[str, str]]:
        record = self.example
        seen = counted(self.records, "time")
        if self.failures > self.records:
            seen += f", with {self.failures:,} failures"
        rows = [
            ("shader", self.shader),
            ("seen", seen),
            ("difference", f"{record['ulps']:,} ulps" if "ulps" in record else ""),
            ("invocation", _invocation(record)),
            ("other", _other_access(record.get("other", {}))),
            ("variable", self.text("variable")),
            ("resource", _resource(record)),
            ("command", _command(record)),
            ("pipeline", self.text("pipeline")),
            ("labels", " > ".join(record.get("labels", []))),
            ("frame", self.text("frame")),
            ("rule", self.text("vuid")),
            ("suppress", self.text("suppress")),
        ]
        return [(name, text) for name, text in rows if text]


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


class Findings:
    def __init__(self) -> None:
        self.records: Counter[str] = Counter()  # by severity, listed or not
        self.unlisted: Counter[str] = Counter()
        self._sites: dict[SiteKey, Site] = {}
        # Apart, so that a flood of warnings cannot hide an error.
        self.rooms = {kind: Room(f"{kind} sites", 25, 500) for kind in ("error", "warning")}

    def add(self, record: Record) -> None:
        severity, key = record["type"], _key(record)
        self.records[severity] += 1
        site = self._sites.get(key)
        if site is None:
            if not self.rooms[severity].admits(record):
                self.unlisted[severity] += 1
                return
            site = self._sites[key] = Site(key, record)
        elif record.get("ulps", 0) > site.example.get("ulps", 0):
            site.example = record
        site.records += 1
        site.failures += record.get("count", 1)

    def ranked(self) -> list[Site]:
        """Errors first, and then warnings with contractions last, the largest difference first.

        Otherwise the log's order stands, since the first fault often causes the others.
        """

        def rank(site: Site) -> tuple[bool, bool, float]:
            return site.severity != "error", "ulps" in site.example, -site.example.get("ulps", 0)

        return sorted(self._sites.values(), key=rank)

    def sites(self, severity: str) -> int:
        return sum(site.severity == severity for site in self._sites.values())

    def tally(self) -> str:
        parts = [
            f"{counted(count, severity)} at {counted(self.sites(severity), 'site')}"
            for severity, count in sorted(self.records.items())
        ]
        return ", ".join(parts) or "none"
