# SPDX-License-Identifier: MIT
"""What the start and summary records say: what was on, and whether the run was whole."""

from collections import Counter
from dataclasses import dataclass

from .reader import Record
from .words import counted

_APIS = {"vulkan": "Vulkan", "opengl": "OpenGL"}


@dataclass(frozen=True)
class Gap:
    """A reason why having found nothing proves nothing."""

    name: str
    text: str

    def __str__(self) -> str:
        return f"{self.name}: {self.text}"


EMPTY = "a log is empty"
NOTHING_CHECKED = "nothing was checked"
ABORTED = "the run was aborted"
FAILED = "a shader failed to compile"


class Sessions:
    """A session is a Vulkan device or an OpenGL context."""

    def __init__(self) -> None:
        self.drivers: set[str] = set()
        self.checks: set[str] = set()
        self.werror = False
        self.started = 0
        self.unfinished = 0
        self.totals: Counter[str] = Counter()  # of the summaries' fields
        self._unchecked: set[str] = set()
        self._open = 0  # in the log that is being read

    def add_start(self, record: Record) -> None:
        api = record.get("api", "")
        self.drivers.add(" on ".join(filter(None, [_APIS.get(api, api), record.get("driver")])))
        self.checks.update(record.get("checks", []))
        self.werror |= record.get("werror", False)
        self.started += 1
        self._open += 1

    def add_summary(self, record: Record) -> None:
        counts = record.keys() - {"type", "run", "unchecked"}
        self.totals.update({name: int(record[name]) for name in counts})
        self._unchecked.update(record.get("unchecked", ()))
        self._open = max(self._open - 1, 0)

    def end_log(self) -> None:
        self.unfinished += self._open
        self._open = 0

    def _why_no_shader(self) -> str:
        """Only summaries count shaders, so a session without one may have had some."""
        totals = self.totals
        if "shaders" not in totals or totals["shaders"] or self.unfinished:
            return ""
        if totals["filtered"]:
            return f"MESA_GPU_AV_FILTER matches none of {counted(totals['filtered'], 'shader')}"
        return "no shader was instrumented"

    def gaps(self) -> list[Gap]:
        gaps = []
        if reason := self._why_no_shader():
            gaps.append(Gap(NOTHING_CHECKED, reason))
        devices = counted(self.started, "device")
        if self.unfinished:
            text = (
                f"no summary for {self.unfinished:,} of {devices}; "
                "the program was killed or is still running, or the log is cut short"
            )
            gaps.append(Gap(ABORTED, text))
        if aborted := self.totals["aborted"]:
            text = (
                "MESA_GPU_AV_ON_ERROR=abort, a crash or a lost device "
                f"ended {aborted:,} of {devices}"
            )
            gaps.append(Gap(ABORTED, text))
        if failed := self.totals["failed"]:
            gaps.append(Gap(FAILED, f"{counted(failed, 'shader')} could not run or be checked"))
        return gaps

    def notes(self) -> list[str]:
        notes = ["werror was on, so the checks' warnings are errors"] if self.werror else []
        for field, noun, text in (
            ("suppressed", "finding", "{} suppressed"),
            ("dropped", "record", "{} dropped by the driver, for lack of room"),
            ("skipped", "shader", "{} left uninstrumented"),
            ("filtered", "shader", "{} left out by MESA_GPU_AV_FILTER"),
        ):
            if self.totals[field]:
                notes.append(text.format(counted(self.totals[field], noun)))
        return notes + [f"not checked: {what}" for what in sorted(self._unchecked)]
