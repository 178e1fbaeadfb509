# SPDX-License-Identifier: MIT
"""dEQP: many cases to a process, and a new process after each crash or hang.

The driver's log goes to dEQP's stdout, which is line-buffered, so each record arrives between
the lines that open and close a case.  That alone could blame the wrong case: a driver names a
skipped shader once, stops reporting a site after a while, and reports late what a case never
waited for.  So a process ends at the first case with an error or a skipped shader, and the cases
that may have caused it are run again apart.
"""

import os
import re
import shutil
import threading
import time
from contextlib import closing
from pathlib import Path

from .. import packages
from ..console import Error
from ..files import stamps
from ..process import Environment
from . import children
from .findings import RECORD_START
from .results import Result, Status

_STATUSES: dict[str, Status] = {
    "Pass": "Pass",
    "NotSupported": "Skip",
    "QualityWarning": "Warn",
    "CompatibilityWarning": "Warn",
    "CapabilityWarning": "Warn",
    "Waiver": "Warn",
    "Fail": "Fail",
    "Pending": "Fail",
    "ResourceError": "Fail",
    "InternalError": "Fail",
    "DeviceLost": "Crash",
    "Crash": "Crash",
    "Timeout": "Timeout",
}
_BEGIN = re.compile(r"Test case '(.+)'\.\.$")
_END = re.compile(rf"  ({'|'.join(_STATUSES)}) \(")
_NAME = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)  # dEQP refuses a whole list for any other
_QPA_CASE = re.compile(r"^#beginTestCaseResult (\S+)$", re.MULTILINE)

_OURS = re.compile(r"-[nfq]|--quiet|--deqp-(case|caselist.*|stdin-caselist|runmode|log-filename)")
_OUTPUT_LINES = 2000


class _Transcript:
    """The results in one process's output, in the order of the run."""

    def __init__(self) -> None:
        self.results: dict[str, Result] = {}
        self.current = Result("Missing")  # what comes before the first case counts as the first's
        self.in_case = False
        self.finished = False
        self._lines: list[str] = []
        self._began = 0.0

    def close(self) -> None:
        self.current.output = "".join(f"{line}\n" for line in self._lines)
        self.current.findings.read_text(self.current.output)

    def read(self, line: str) -> bool:
        """Take in a line, and return whether it begins or ends a case."""
        text, start, rest = line.partition(RECORD_START)
        if start:
            self.current.findings.read_record(start + rest)
            return False
        begin, end = _BEGIN.match(text), _END.match(text) if self.in_case else None
        if begin:
            if self.results:
                self.close()
                self.current, self._lines = Result("Missing"), []
            self.results[begin[1]] = self.current
            self.in_case, self._began = True, time.monotonic()
        elif end:
            self.current.status = _STATUSES[end[1]]
            self.current.seconds = time.monotonic() - self._began
            self.in_case = False
        self.finished |= text == "DONE!"
        self._lines.append(text)
        del self._lines[:-_OUTPUT_LINES]
        return bool(begin or end)

    def end(self, status: int | None) -> None:
        """Blame the last case for a process that did not end well, be it on the way out."""
        if self.in_case:
            self.current.seconds = time.monotonic() - self._began
        if status is None:
            self.current.status = "Timeout"
        elif self.in_case or status < 0 or status > 1 or not self.finished:  # 1: a case failed
            self.current.status = "Crash"
            self._lines.append(f"The process ended with status {status}.")
        self.close()

    def add_details(self, qpa: Path) -> None:
        """Append dEQP's own log of each case, which says why it failed."""
        parts = _QPA_CASE.split(qpa.read_text(errors="replace")) if qpa.exists() else []
        for name, text in zip(parts[1::2], parts[2::2], strict=True):
            if name in self.results:
                self.results[name].output += f"#beginTestCaseResult {name}{text}"


class Deqp:
    batch_size = 200
    shares_processes = True

    def __init__(
        self,
        binary: str,
        arguments: list[str],
        timeout: int,
        env: Environment,
        stop: threading.Event,
    ) -> None:
        path = Path(binary if os.path.lexists(binary) else shutil.which(binary) or binary)
        if not path.exists():
            raise Error(f"--binary {binary}: no such file")
        if not path.is_file() or not os.access(path, os.X_OK):
            raise Error(f"--binary {binary}: not a program that you may run, such as deqp-vk")
        self._given = {argument.partition("=")[0] for argument in arguments}
        if taken := sorted(filter(_OURS.fullmatch, self._given)):
            raise Error(f"{taken[0]} is the runner's to set; use --caselist or --filter for cases")

        self._binary, self._arguments = path.resolve(), arguments
        self._timeout, self._stop = timeout, stop
        self._has_run_a_case = False
        has_display = env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")
        self._needs_display = not has_display and not path.name.startswith("deqp-vk")
        if self._needs_display:
            packages.ensure((children.XVFB,))

    def identity(self) -> list[object]:
        return [stamps([self._binary]), self._arguments, self._timeout]

    def spelling(self, name: str) -> str:
        return name

    def _start(
        self, names: list[str] | None, scratch: Path, env: Environment, *more: str
    ) -> children.Child:
        options = {
            "--deqp-log-filename": scratch / "log.qpa",
            "--deqp-log-images": "disable",
            "--deqp-shadercache-filename": scratch / "shadercache.bin",
        }
        if names is not None:
            (scratch / "cases.txt").write_text("".join(f"{name}\n" for name in names))
            options["--deqp-caselist-file"] = scratch / "cases.txt"
        ours = [f"{name}={value}" for name, value in options.items() if name not in self._given]
        command = [str(self._binary), *ours, *more, *self._arguments]
        # dEQP looks for its data in the working directory.
        return children.Child(command, env, self._binary.parent, self._stop)

    def names(self, wanted: list[str] | None, env: Environment) -> list[str]:
        if wanted is not None and not (wanted := [n for n in wanted if _NAME.fullmatch(n)]):
            return []
        names, others = [], []
        with (
            children.sandbox(env, self._needs_display, self._stop) as (scratch, env),
            closing(self._start(wanted, scratch, env, "--deqp-runmode=stdout-caselist")) as deqp,
        ):
            for line in deqp.lines():
                if line.startswith("TEST: "):
                    names.append(line.removeprefix("TEST: "))
                elif not line.startswith("GROUP: "):
                    others.append(line)
        if deqp.status != 0 or (wanted is None and not names):
            raise Error(f"{self._binary} did not list its cases:{children.tail(others)}")
        return list(dict.fromkeys(names))

    def _run_process(self, names: list[str], scratch: Path, env: Environment) -> dict[str, Result]:
        """Run cases until the process ends or one has findings.  At least one gets a result."""
        transcript = _Transcript()
        qpa = scratch / "log.qpa"
        qpa.unlink(missing_ok=True)
        with closing(self._start(names, scratch, env)) as deqp:
            deqp.deadline = time.monotonic() + self._timeout
            for line in deqp.lines():
                if (
                    transcript.results
                    and _BEGIN.match(line)
                    and transcript.current.findings.marks()
                ):
                    transcript.close()
                    break
                if transcript.read(line):
                    deqp.deadline = time.monotonic() + self._timeout
            else:
                transcript.end(deqp.status)
        transcript.add_details(qpa)

        if results := {n: r for n, r in transcript.results.items() if n in names}:
            self._has_run_a_case = True
            return results
        if not self._has_run_a_case and "MESA_GPU_AV" not in env:
            lines = transcript.current.output.splitlines()
            raise Error(f"{self._binary} ran no case with the feature off:{children.tail(lines)}")
        return {names[0]: transcript.current}

    def _attribute(self, results: dict[str, Result], scratch: Path, env: Environment) -> None:
        """Give the findings at the end of a process to the cases that have them when run apart."""
        *earlier, last = results
        seen = results[last].findings
        unexplained = seen.marks()
        half = len(earlier) // 2
        for part in (earlier[:half], earlier[half:], [last]):
            for name, again in self._run_all(part, scratch, env).items():
                results[name].findings = again.findings
                if again.findings.marks():
                    results[name].output += f"Run apart, for its findings:\n{again.output}"
                    unexplained -= again.findings.marks()
        if unexplained:
            results[last].findings.adopt(seen, unexplained)
            results[last].findings.warnings.append("its findings did not recur when it ran alone")

    def _run_all(self, names: list[str], scratch: Path, env: Environment) -> dict[str, Result]:
        results: dict[str, Result] = {}
        while pending := [name for name in names if name not in results]:
            ran = self._run_process(pending, scratch, env)
            if len(pending) > 1 and any(result.findings.marks() for result in ran.values()):
                self._attribute(ran, scratch, env)
            results |= ran
        return results

    def run(self, names: list[str], env: Environment) -> dict[str, Result]:
        with children.sandbox(env, self._needs_display, self._stop) as (scratch, env):
            return self._run_all(names, scratch, env | {"MESA_GPU_AV_LOG": "/dev/stdout"})
