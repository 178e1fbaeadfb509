# SPDX-License-Identifier: MIT
"""What the driver wrote to MESA_GPU_AV_LOG during one test."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

RECORD_START = '{"v":1,'

_SKIPPED = " is not instrumented: "
_SITE = ("check", "shader", "stage", "entry", "spirv_offset", "file", "line", "column")
# An option that cannot be used is reported in the text alone.
_BAD_OPTION = re.compile(r"^gpu-av: warning: (.*\bMESA_GPU_AV.*)", re.MULTILINE)


def _site(record: dict[str, Any]) -> str:
    return json.dumps([record.get(name) for name in _SITE])


def describe(error: dict[str, Any]) -> str:
    place = [f"{error.get('stage')} shader {error['shader']}"] if "shader" in error else []
    if "line" in error:
        place.append(f"{error.get('file', 'line')}:{error['line']}")
    where = f" ({', '.join(place)})" if place else ""
    return f"{error.get('check')}: {error.get('message')}{where}"


@dataclass
class Findings:
    errors: list[dict[str, Any]] = field(default_factory=list)  # each site's first record
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    shaders: int = 0  # instrumented; a process that runs many tests tells only its last

    def __post_init__(self) -> None:
        self._sites = {_site(error) for error in self.errors}

    def _note(self, message: str) -> None:
        messages = self.skipped if _SKIPPED in message else self.warnings
        if message not in messages:
            messages.append(message)

    def read_record(self, line: str) -> None:
        try:
            record = json.loads(line)
        except ValueError:
            self._note("a record in the log is damaged")
            return
        if record["type"] == "summary":
            self.shaders += record["shaders"]
        elif record["type"] == "warning":
            self._note(describe(record) if "check" in record else record["message"])
        elif record["type"] == "error" and (site := _site(record)) not in self._sites:
            self._sites.add(site)
            self.errors.append(record)

    def read_text(self, text: str) -> None:
        for message in _BAD_OPTION.findall(text):
            self._note(message)

    def marks(self) -> set[str]:
        """Return a key for each error and skipped shader that is the same from run to run."""
        return self._sites | set(self.skipped)

    def adopt(self, other: "Findings", marks: set[str]) -> None:
        """Add those of the other's errors and skipped shaders that have these keys."""
        self.errors += [error for error in other.errors if _site(error) in marks]
        self.skipped += [message for message in other.skipped if message in marks]
        self.__post_init__()

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value and name != "_sites"}
