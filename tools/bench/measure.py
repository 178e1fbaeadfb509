# SPDX-License-Identifier: MIT
"""Times the workloads of bench/ in several modes, which take turns."""

import contextlib
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..console import Error

_MOST_NANOSECONDS = 10**10  # a mode that has taken this long on a workload gets no more rounds


@dataclass(frozen=True)
class Workload:
    name: str  # as in bench/workloads.c
    text: str
    rounds: int

    @property
    def compiles(self) -> bool:
        return self.name.startswith("compile")


WORKLOADS = (
    Workload("filter", "a loop of buffer loads", 31),
    Workload("lookup", "loads at indices that were loaded", 61),
    Workload("tree", "a pointer chase across 2,048 buffers", 31),
    Workload("textures", "sampling among 16,384 textures", 31),
    Workload("draws", "20,000 tiny draws", 15),
    Workload("compile-100", "compiling 100 accesses", 11),
    Workload("compile-1000", "compiling 1,000 accesses", 3),
)


@dataclass(frozen=True)
class Mode:
    name: str
    variables: dict[str, str]
    validates: bool


@dataclass
class Samples:
    """One workload in one mode."""

    nanoseconds: list[int] = field(default_factory=list)
    checksums: list[int] = field(default_factory=list)
    errors: int = 0
    peak_bytes: int = 0
    problem: str = ""  # why it does not count
    instructions: list[int] = field(default_factory=list)  # on the executor

    @property
    def costs(self) -> list[int]:
        return self.instructions or self.nanoseconds

    def wants_more(self) -> bool:
        return not self.problem and sum(self.nanoseconds) < _MOST_NANOSECONDS


class _Child:
    """A process of the program in bench/, which runs a pass when asked."""

    def __init__(self, child: "subprocess.Popen[str]", stderr: Path, counter: Path):
        self._child, self._stderr, self._counter = child, stderr, counter
        self.samples = Samples()
        self.device = self._read(r".+")

    def _read(self, pattern: str) -> str:
        """Return the next line that matches.  A layer may print others."""
        assert self._child.stdout
        for line in self._child.stdout:
            if re.fullmatch(pattern, line.strip()):
                return line.strip()
        last = self._stderr.read_text(errors="replace").strip().rpartition("\n")[2]
        self.samples.problem = f"it ended with status {self._child.wait()}: {last}"
        return ""

    def _instructions(self) -> int:
        """How many the executor has run so far.  No other driver writes the file."""
        return int(self._counter.read_text() or 0)

    def run_pass(self, timed: bool) -> None:
        assert self._child.stdin
        before = self._instructions()
        with contextlib.suppress(BrokenPipeError):  # reading tells of it
            print(file=self._child.stdin, flush=True)
        if line := self._read(r"\d+ \d+ \d+"):
            nanoseconds, checksum, self.samples.errors = map(int, line.split())
            self.samples.checksums.append(checksum)
            if timed:
                self.samples.nanoseconds.append(nanoseconds)
                if executed := self._instructions() - before:
                    self.samples.instructions.append(executed)
            status = Path(f"/proc/{self._child.pid}/status").read_text()
            self.samples.peak_bytes = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


@dataclass(frozen=True)
class Runner:
    program: Path
    directory: Path
    env: dict[str, str]
    executes: bool

    @contextlib.contextmanager
    def start(self, mode: Mode, *arguments: str) -> Iterator[_Child]:
        with (
            tempfile.NamedTemporaryFile(dir=self.directory) as stderr,
            tempfile.NamedTemporaryFile(dir=self.directory) as counter,
        ):
            child = subprocess.Popen(
                [self.program, *arguments],
                cwd=self.directory,
                env=self.env | mode.variables | {"AMDGPU_EMU_COUNT": counter.name},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
                errors="replace",
            )
            try:
                yield _Child(child, Path(stderr.name), Path(counter.name))
            finally:
                child.kill()
                child.communicate()

    def finds_fault(self, workload: Workload, mode: Mode) -> bool:
        with self.start(mode, workload.name, "fault") as child:
            child.run_pass(timed=False)
            return child.samples.errors > 0

    def measure(
        self, workload: Workload, modes: list[Mode], rounds: int
    ) -> tuple[str, list[Samples]]:
        """Return the device's name, and samples for each mode, of which the first is "off"."""
        with contextlib.ExitStack() as stack:
            children = [stack.enter_context(self.start(mode, workload.name)) for mode in modes]
            for number in range(rounds + 1):
                first = number % len(children)
                for child in children[first:] + children[:first]:
                    if child.samples.wants_more() or child is children[0]:
                        child.run_pass(timed=number > 0)

        row = [child.samples for child in children]
        if row[0].problem:
            raise Error(f"{workload.name} fails with the feature off: {row[0].problem}")
        for mode, samples in zip(modes, row, strict=True):
            missed = self.executes and mode.validates and not self.finds_fault(workload, mode)
            samples.problem = samples.problem or find_problem(samples, row[0], missed)
        return children[0].device, row


def find_problem(samples: Samples, off: Samples, missed_fault: bool) -> str:
    """Return why a mode's time must not count: doing less, or something else, is no gain."""
    if samples.checksums != off.checksums[: len(samples.checksums)]:
        return "its output differs from that with the feature off"
    if samples.errors:
        return "it reported an error in a correct program"
    return "it did not report the planted fault" if missed_fault else ""
