# SPDX-License-Identifier: MIT
"""The command line of ./gpu-av report."""

import argparse
import importlib.util
import io
import math
import signal
import site
import sys
from pathlib import Path

from .. import packages
from ..console import Error, say
from . import diff, junit, lcov, pprof, reader, sarif, text
from .run import Run
from .words import visible

SUMMARY = "sum up logs: findings by site, and time and counts by shader, function and line"

_OUTPUTS = ("html", "sarif", "junit", "pprof", "lcov")


def _percent(argument: str) -> float:
    try:
        percent = float(argument.strip().removesuffix("%"))
    except ValueError:
        percent = math.nan
    if not 0 <= percent < math.inf:
        raise argparse.ArgumentTypeError(f"{argument!r} is not a percentage such as 10 or 2.5")
    return percent


def _rows(argument: str) -> int:
    if not argument.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{argument!r} is not a number of rows")
    return int(argument) or sys.maxsize


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("logs", nargs="+", type=Path, metavar="LOG", help="a file that MESA_GPU_AV_LOG named")
    add("--html", type=Path, metavar="FILE", help="write a page with charts and source")
    add("--sarif", type=Path, metavar="FILE", help="write the findings as SARIF 2.1.0")
    add("--junit", type=Path, metavar="FILE", help="write the findings as JUnit XML")
    add("--pprof", type=Path, metavar="FILE", help="write the profile for go tool pprof")
    add("--lcov", type=Path, metavar="FILE", help="write line and branch coverage for genhtml")
    add(
        "--diff",
        type=Path,
        metavar="OLD",
        action="append",
        help="compare with an earlier log; may be repeated",
    )
    add(
        "--threshold",
        type=_percent,
        metavar="PERCENT",
        help="with --diff: fail on a new error, or if counts or times grew by more than this",
    )
    add(
        "--source",
        type=Path,
        metavar="DIR",
        help="with --html or --lcov: where source files and MESA_GPU_AV_SAVE's files are",
    )
    add(
        "--top",
        type=_rows,
        default=12,
        metavar="N",
        help="rows of each table in the text, or 0 for all (default: %(default)s)",
    )


def _check(args: argparse.Namespace) -> None:
    if args.threshold is not None and not args.diff:
        raise Error("--threshold goes with --diff OLD")
    if args.source and not args.source.is_dir():
        raise Error(f"--source: {args.source} is not a directory")

    logs = {log.resolve() for log in args.logs + (args.diff or [])}
    outputs = [path for name in _OUTPUTS if (path := getattr(args, name))]
    for path in outputs:
        # As in "report --html *.jsonl".
        if path.resolve() in logs or reader.is_log(path):
            raise Error(f"{path} is a log, and would be overwritten; name another file to write")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise Error("each output needs a file of its own")


def _read(logs: list[Path], keep_sources: bool = False, keep_heat: bool = False) -> Run:
    run = Run(list({log.resolve(): log for log in logs}.values()), keep_sources, keep_heat)
    for message in run.skips.messages():
        say(visible(message))
    return run


def _write(path: Path, contents: str | bytes, make_parents: bool = False) -> None:
    try:
        if make_parents:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            contents.encode(errors="replace") if isinstance(contents, str) else contents
        )
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error


def _write_coverage(run: Run, path: Path, directory: Path | None) -> None:
    coverage = lcov.build(run, path, directory)
    _write(path, coverage.tracefile)
    for copy, contents in coverage.copies.items():
        _write(copy, contents, make_parents=True)
    for note in coverage.notes:
        say(visible(f"--lcov: {note}"))


def _ensure_html_libraries() -> None:
    if all(importlib.util.find_spec(name) for name in ("jinja2", "pygments")):
        return

    packages.ensure(packages.HTML_REPORT)
    # Python left the directory off its path if this was the first package in it.
    for directory in site.getsitepackages():
        site.addsitedir(directory)
    importlib.invalidate_caches()


def _report(args: argparse.Namespace) -> int:
    _check(args)
    if args.html:
        _ensure_html_libraries()

    run = _read(args.logs, keep_sources=bool(args.html or args.lcov), keep_heat=bool(args.html))
    changes = diff.compare(_read(args.diff), run, args.threshold) if args.diff else None

    if args.sarif:
        _write(args.sarif, sarif.render(run, changes))
    if args.junit:
        _write(args.junit, junit.render(run, changes))
    if args.html:
        from . import page

        said = set(run.skips.messages())
        _write(args.html, page.render(run, changes, args.source))
        for message in run.skips.messages():
            if message not in said:
                say(visible(message))
    print(text.render(run, changes, args.top), end="", flush=True)
    if args.pprof:
        _write(args.pprof, pprof.render(run))
    if args.lcov:
        _write_coverage(run, args.lcov, args.source)

    failures = changes.failures() if changes else []
    for failure in failures:
        say(visible(failure))
    return 1 if failures else 0


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # for "report | head"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _report(args)
    except Error as error:
        raise Error(visible(str(error))) from error
