# SPDX-License-Identifier: MIT
"""Formatters and static checks, on our files only."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import build, layers, packages, process, sources
from .arguments import check_names
from .console import Error, say
from .layout import Layout, locked
from .packages import Need
from .variants import DEBUG

_RUFF = "ruff>=0.6"


@dataclass(frozen=True)
class _Job:
    layout: Layout
    fix: bool
    tarball: Path | None

    def files(self, *patterns: str) -> list[str]:
        """Return the checkout's files that match, committed or not."""
        command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        names = process.capture([*command, "--", *patterns], cwd=self.layout.checkout).split("\0")
        return sorted({name for name in names if (self.layout.checkout / name).is_file()})

    def check(self, command: process.Command, files: list[str]) -> bool:
        env = build.environment(self.layout)
        return not files or process.show([*command, *files], env, self.layout.checkout)


def _clang_format(job: _Job) -> bool:
    packages.ensure((Need("program", "clang-format-19", "clang-format-19"),))
    mode = ["-i"] if job.fix else ["--dry-run", "--Werror"]
    return job.check(["clang-format-19", *mode], job.files("*.c", "*.h", "*.cpp"))


def our_compile_commands(layout: Layout, directory: Path) -> list[dict[str, str]]:
    """Return a build directory's commands for the checkout's files, one for each."""
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((directory / "compile_commands.json").read_text()):
        file = (directory / entry["file"]).resolve()
        if file.is_relative_to(layout.checkout) and not file.is_relative_to(layout.cache):
            commands.setdefault(file, entry)
    return list(commands.values())


def _clang_tidy(job: _Job) -> bool:
    packages.ensure((Need("program", "clang-tidy-19", "clang-tidy-19"),))
    layout = job.layout
    directory = layout.build(DEBUG.name)

    # Compiling the files makes the headers that they need, and fails on a compiler warning even
    # in a driver that the tests do not build.
    build.build(layout, DEBUG, ["build.ninja"], job.tarball)
    commands = our_compile_commands(layout, directory)
    if not commands:
        raise Error(f"{directory} compiles none of our files")
    build.build(layout, DEBUG, [entry["output"] for entry in commands], job.tarball)

    env = build.environment(layout)
    with tempfile.TemporaryDirectory(prefix="gpu-av-tidy-") as database:
        # Mesa's C++ is built with an option that only GCC has.
        text = json.dumps(commands).replace("-flifetime-dse=1", "")
        Path(database, "compile_commands.json").write_text(text)
        tidy = ["clang-tidy-19", "--quiet", "-p", database]
        tidy.append(f"--config-file={layout.checkout / '.clang-tidy'}")

        def check(entry: dict[str, str]) -> bool:
            file = os.path.normpath(directory / entry["file"])
            result = subprocess.run([*tidy, file], env=env, capture_output=True, check=False)
            if result.returncode != 0:
                sys.stderr.write((result.stdout or result.stderr).decode(errors="replace"))
            return result.returncode == 0

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(check, commands))
    return all(results)


def _layers(job: _Job) -> bool:
    files = job.files("src/*.c", "src/*.h", "src/*.cpp", ":(exclude)src/*tests/*")
    found = layers.problems({file: (job.layout.checkout / file).read_text() for file in files})
    for problem in found:
        say(problem)
    return not found


def _shellcheck(job: _Job) -> bool:
    packages.ensure((Need("program", "shellcheck", "shellcheck"),))
    return job.check(["shellcheck"], job.files("gpu-av", ".ci/run", "*.sh"))


def _find_micromamba(layout: Layout, directory: Path) -> str:
    if found := shutil.which("micromamba"):
        return found
    packages.ensure((Need("program", "update-ca-certificates", "ca-certificates"),))
    with tarfile.open(sources.fetch(sources.MICROMAMBA, layout.downloads)) as archive:
        archive.extract("bin/micromamba", directory)
    return str(directory / "bin" / "micromamba")


def _find_ruff(layout: Layout) -> str:
    """Debian has no ruff: take the user's, or else conda-forge's."""
    if found := shutil.which("ruff"):
        return found
    prefix = layout.cache / "ruff"
    ruff = prefix / "env" / "bin" / "ruff"
    with locked(prefix):
        if not ruff.exists():
            micromamba = _find_micromamba(layout, prefix)
            say(f"installing ruff from conda-forge into {prefix}")
            shutil.rmtree(prefix / "env", ignore_errors=True)
            process.capture(
                [micromamba, "create", "-y", "-p", prefix / "env", "-c", "conda-forge", _RUFF]
            )
    return str(ruff)


def _ruff(job: _Job) -> bool:
    ruff, files = _find_ruff(job.layout), job.files("*.py")
    options = ["--quiet", "--no-cache"]
    formatter = [ruff, "format", *options]
    if job.fix:
        job.check([ruff, "check", *options, "--fix-only"], files)
        job.check(formatter, files)
    formatted = job.check([*formatter, "--diff"], files)
    return job.check([ruff, "check", *options], files) and formatted


def _mypy(job: _Job) -> bool:
    packages.ensure((Need("program", "mypy", "mypy"), *packages.HTML_REPORT))
    command = ["mypy", "--strict", "--no-error-summary", f"--cache-dir={job.layout.work / 'mypy'}"]
    return job.check(command, job.files("*.py", ":!tests/"))


LINTERS: dict[str, Callable[[_Job], bool]] = {
    "clang-format": _clang_format,
    "layers": _layers,
    "shellcheck": _shellcheck,
    "ruff": _ruff,
    "mypy": _mypy,
    "clang-tidy": _clang_tidy,
}


def run(layout: Layout, names: list[str], fix: bool, tarball: Path | None) -> int:
    """Run the named linters, or all.  One that fails does not stop the others."""
    check_names("linter", names, LINTERS)

    failed = []
    for name in names or LINTERS:
        say(f"lint: {name}")
        try:
            if not LINTERS[name](_Job(layout, fix, tarball)):
                failed.append(name)
        except Error as error:
            say(f"error: {error}")
            failed.append(name)
    if failed:
        raise Error(f"lint failed: {', '.join(failed)}")
    return 0
