# SPDX-License-Identifier: MIT
"""The bench command: what checks and timing cost, beside the Khronos validation layer."""

import argparse
import contextlib
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import build, drivers, launch, process
from .console import Error, say
from .layout import Layout
from .variants import VARIANTS

SUMMARY = "measure what checks and timing cost, beside the Khronos layer if that is installed"

_MOST_NANOSECONDS = 10**10  # a mode that has taken this long on a workload gets no more rounds
_PROGRAM = "bench/bench"
_LAYER_MANIFEST = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
_LAYER_CHECKS_ON_THE_HOST = (
    "VALIDATE_CORE CHECK_SHADERS OBJECT_LIFETIME STATELESS_PARAM THREAD_SAFETY UNIQUE_HANDLES"
)
_NOT_INHERITED = ("MESA_GPU_AV", "MESA_SHADER_TIME", "VK_INSTANCE_LAYERS", "VK_LAYER_")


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

    def wants_more(self) -> bool:
        return not self.problem and sum(self.nanoseconds) < _MOST_NANOSECONDS


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f'"{text}" is not a number from 1 up')
    return int(text)


def add_arguments(command: argparse.ArgumentParser) -> None:
    names = ", ".join(workload.name for workload in WORKLOADS)
    command.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"{names} (default: all)")
    command.add_argument(
        "--rounds", type=_count, metavar="N", help="the most passes to time in a mode"
    )
    command.add_argument(
        "--layer",
        type=Path,
        metavar="PREFIX",
        help="where the Khronos layer is installed, if not in /usr or /usr/local",
    )


def _layer_mode(prefix: Path | None, env: dict[str, str]) -> list[Mode]:
    """Return the mode in which the layer does its GPU checks alone, in its safe mode."""
    prefixes = [prefix.resolve()] if prefix else [Path("/usr/local"), Path("/usr")]
    found = next((place for place in prefixes if (place / _LAYER_MANIFEST).exists()), None)
    if not found:
        if prefix:
            raise Error(f"{prefix} has no {_LAYER_MANIFEST}")
        say("the Khronos validation layer is not installed; --layer PREFIX names it")
        return []

    variables = {f"VK_LAYER_{name}": "0" for name in _LAYER_CHECKS_ON_THE_HOST.split()} | {
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_PATH": str((found / _LAYER_MANIFEST).parent),
        "VK_LAYER_GPUAV_ENABLE": "1",
        "VK_LAYER_GPUAV_SAFE_MODE": "1",
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(found / "lib"), env.get("LD_LIBRARY_PATH")])),
    }
    return [Mode("Khronos layer", variables, validates=True)]


def _compile_shaders(sources: Path, directory: Path, env: dict[str, str]) -> None:
    jobs = {path.name: [path.name] for path in sources.iterdir() if path.suffix != ".glsl"}
    del jobs["long.comp"]
    jobs |= {f"long-{count}.comp": ["long.comp", f"-DACCESSES={count}"] for count in (100, 1000)}
    for name, arguments in jobs.items():
        command = ["glslangValidator", "-g", "--target-env", "vulkan1.3", *arguments]
        process.capture([*command, "-o", directory / name], env, sources)


class _Child:
    """A process of the program in bench/, which runs a pass when asked."""

    def __init__(self, child: "subprocess.Popen[str]", stderr: Path):
        self._child, self._stderr = child, stderr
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

    def run_pass(self, timed: bool) -> None:
        assert self._child.stdin
        with contextlib.suppress(BrokenPipeError):  # reading tells of it
            print(file=self._child.stdin, flush=True)
        if line := self._read(r"\d+ \d+ \d+"):
            nanoseconds, checksum, self.samples.errors = map(int, line.split())
            self.samples.checksums.append(checksum)
            if timed:
                self.samples.nanoseconds.append(nanoseconds)
            status = Path(f"/proc/{self._child.pid}/status").read_text()
            self.samples.peak_bytes = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


@dataclass(frozen=True)
class _Runner:
    program: Path
    directory: Path
    env: dict[str, str]
    executes: bool

    @contextlib.contextmanager
    def start(self, mode: Mode, *arguments: str) -> Iterator[_Child]:
        with tempfile.NamedTemporaryFile(dir=self.directory) as stderr:
            child = subprocess.Popen(
                [self.program, *arguments],
                cwd=self.directory,
                env=self.env | mode.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
                errors="replace",
            )
            try:
                yield _Child(child, Path(stderr.name))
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


def _ratio(samples: Samples, off: Samples) -> float | None:
    if samples.problem:
        return None
    pairs = zip(samples.nanoseconds, off.nanoseconds, strict=False)
    return statistics.median(time / base for time, base in pairs)


def _cell(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}" if ratio < 10 else f"{ratio:,.0f}"


def table(modes: list[Mode], rows: dict[Workload, list[Samples]]) -> str:
    """Return Markdown.  The first mode is "off", and only the second has its memory shown."""
    names = [mode.name for mode in modes[1:]]
    lines = [["workload", "off, ms", *names, f"peak memory with {names[0]}"]]
    lines.append(["---"] * len(lines[0]))

    for title, compiles in ("run time", False), ("compile time", True):
        group = []
        for workload, (off, *others) in rows.items():
            if workload.compiles == compiles:
                group.append([_ratio(samples, off) for samples in others])
                memory = None if others[0].problem else others[0].peak_bytes / off.peak_bytes
                time = f"{statistics.median(off.nanoseconds) / 1e6:,.1f}"
                lines.append([workload.text, time, *map(_cell, [*group[-1], memory])])
        if group:
            means = [
                None if None in column else statistics.geometric_mean(column)
                for column in zip(*group, strict=True)
            ]
            lines.append([f"**{title}, geometric mean**", "", *map(_cell, means), ""])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def run(layout: Layout, args: argparse.Namespace) -> int:
    by_name = {workload.name: workload for workload in WORKLOADS}
    for name in args.workloads:
        if name not in by_name:
            raise Error(f'unknown workload "{name}"; choose from {", ".join(by_name)}')

    variant, driver = VARIANTS[args.variant], drivers.by_name(args.driver)
    if driver.vulkan == drivers.LAVAPIPE_WITHOUT_GL.vulkan:
        driver = drivers.LAVAPIPE_WITHOUT_GL
    driver.check_chip(layout.mesa)
    chosen = [by_name[name] for name in args.workloads] or [
        workload for workload in WORKLOADS if workload.compiles or not driver.chip
    ]

    inherited = launch.user_environment().items()
    env = {name: value for name, value in inherited if not name.startswith(_NOT_INHERITED)}
    modes = [
        Mode("off", {}, validates=False),
        Mode("`checks`", {"MESA_GPU_AV": "checks"}, validates=True),
        Mode("`time`", {"MESA_GPU_AV": "time"}, validates=False),
        *_layer_mode(args.layer, env),
    ]

    build.build(layout, variant, [*driver.targets, _PROGRAM], args.tarball)
    env |= launch.variables(layout, variant, driver, env)
    # When the C library gives memory back, the page faults that follow drown small costs.
    env |= {"MESA_SHADER_CACHE_DISABLE": "1", "MALLOC_TRIM_THRESHOLD_": str(2**30)}
    env["MALLOC_MMAP_THRESHOLD_"] = str(2**25)

    device, rows = "", {}
    with tempfile.TemporaryDirectory(prefix="gpu-av-bench-") as directory:
        _compile_shaders(
            layout.checkout / "bench/shaders", Path(directory), build.environment(layout)
        )
        program = layout.build(variant.name) / _PROGRAM
        runner = _Runner(program, Path(directory), env, executes=not driver.chip)
        for workload in chosen:
            say(f"measuring {workload.name}")
            device, rows[workload] = runner.measure(workload, modes, args.rounds or workload.rounds)

    print(f"{device}: median ratios of CPU time to that with the feature off\n")
    print(table(modes, rows))

    failed = False
    for workload, row in rows.items():
        for mode, samples in zip(modes, row, strict=True):
            if samples.problem:
                say(f"{mode.name} does not count on {workload.name}: {samples.problem}")
                failed |= "MESA_GPU_AV" in mode.variables
    return int(failed)
