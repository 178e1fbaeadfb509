# SPDX-License-Identifier: MIT
"""What one run of a test gave, and what its runs with the feature off and on amount to."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from ..process import Environment
from .findings import Findings

# deqp-runner's names.  Missing is a test or subtest that never reported.
Status = Literal["Pass", "Skip", "Warn", "Fail", "Crash", "Timeout", "Missing"]
Kind = Literal["same", "regressed", "changed", "flaky"]

_BADNESS = {"Pass": 0, "Skip": 0, "Warn": 1, "Fail": 2, "Crash": 3, "Timeout": 3, "Missing": 3}


@dataclass
class Result:
    status: Status
    seconds: float = 0.0
    subtests: dict[str, Status] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    output: str = ""  # goes to a log if the test is of interest, and is not stored otherwise

    def to_json(self) -> dict[str, Any]:
        extras = {"subtests": self.subtests, "findings": self.findings.to_json()}
        return {"status": self.status, "seconds": round(self.seconds, 3)} | {
            name: value for name, value in extras.items() if value
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        if data["status"] not in _BADNESS:
            raise ValueError(f"unknown status {data['status']}")
        findings = Findings(**data.get("findings", {}))
        return cls(data["status"], data["seconds"], data.get("subtests", {}), findings)


class Suite(Protocol):
    batch_size: int
    shares_processes: bool  # whether a test can be affected by those before it in a batch

    def identity(self) -> list[object]:
        """Return what results depend on, besides the driver."""

    def spelling(self, name: str) -> str:
        """Return the form in which two names of one test are equal."""

    def names(self, wanted: list[str] | None, env: Environment) -> list[str]:
        """Return the tests in the suite's order: all, or at least those of `wanted` that exist."""

    def run(self, names: list[str], env: Environment) -> dict[str, Result]:
        """Return a result for each name.  Several threads call this at once."""


def differences(off: Result, on: Result) -> dict[str, tuple[Status, Status]]:
    """Return the statuses that differ, by subtest; "" is the test itself."""
    before = {"": off.status, **off.subtests}
    after = {"": on.status, **on.subtests}
    pairs: dict[str, tuple[Status, Status]] = {
        name: (before.get(name, "Missing"), after.get(name, "Missing")) for name in before | after
    }
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def is_worse(off: Status, on: Status) -> bool:
    """A test that stops being run has regressed too: the feature took away something it needs."""
    return _BADNESS[on] > _BADNESS[off] or (on == "Skip" and off in ("Pass", "Warn", "Fail"))


def regresses(off: Result, on: Result) -> bool:
    return any(is_worse(*pair) for pair in differences(off, on).values())


@dataclass
class Verdict:
    name: str
    kind: Kind
    off: Result | None  # None if it passed with the feature on, and --on-first spared the run
    on: Result

    @property
    def is_notable(self) -> bool:
        return self.kind != "same" or bool(self.on.findings.marks())

    def to_json(self) -> dict[str, Any]:
        off = self.off and self.off.to_json()
        return {"name": self.name, "kind": self.kind, "off": off, "on": self.on.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Verdict":
        off = data["off"] and Result.from_json(data["off"])
        return cls(data["name"], data["kind"], off, Result.from_json(data["on"]))
