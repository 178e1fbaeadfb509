#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs the end-to-end tests on the driver that the environment selects, and reports in TAP."""

import argparse
import shutil
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness import Case, Failure, Skip, shim
from harness.case import Settings
from harness.environment import environment, hide_preload

_CASES = Path(__file__).resolve().parent / "cases"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("prefixes", nargs="*", metavar="PREFIX", help="run the tests whose names start so")
    add("--build", type=Path, required=True, help="the build directory")
    add("--jobs", type=int, default=2, help="how many tests run at once")
    add("--timeout", type=float, default=600, help="seconds that a process may take")
    add("--keep", action="store_true", help="keep the files of tests that pass, too")
    add("--chip", help="run on RADV and the executor, as ./gpu-av test sets up")
    add("--cases", type=Path, default=_CASES, help="the directory of tests")
    add(
        "--except",
        dest="left_out",
        action="append",
        default=[],
        metavar="PREFIX",
        help="leave these out",
    )
    return parser.parse_args()


def _name(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"


def _explain(path: Path, error: Exception) -> list[str]:
    if not isinstance(error, Failure):
        return "".join(traceback.format_exception(error)).splitlines()
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return [f"{path}:{frame.lineno}" for frame in frames] + str(error).splitlines()


def _play(path: Path, case: Case) -> None:
    # Where nothing executes, a test's own assertions go the way of its expectations.
    code = compile(path.read_text(), path, "exec", optimize=0 if case.settings.executes else 1)
    module: dict[str, Any] = {}
    exec(code, module)
    module["test"](case)
    case.conclude()


def _run(path: Path, settings: Settings, keep: bool, lacking: str = "") -> tuple[bool, str]:
    """Return whether the test passed, and what follows its number in TAP.

    A test that the executor cannot run, for what it is lacking, is only compiled and recorded.
    """
    directory = settings.run_directory / _name(path)
    directory.mkdir(parents=True)
    case, start = Case(settings, directory), time.monotonic()
    try:
        _play(path, case)
        note = (
            f"# SKIP compile-only: {lacking}" if lacking else f"({time.monotonic() - start:.1f} s)"
        )
        text = f"{_name(path)} {note}"
    except Skip as reason:
        case.abandon()
        text = f"{_name(path)} # SKIP {reason}"
    except Exception as error:
        stderr = case.abandon()
        if lacking := shim.not_modelled(case):
            shutil.rmtree(directory)
            idle = shim.without_executor(settings.environment)
            return _run(path, replace(settings, environment=idle, executes=False), keep, lacking)
        lines = [_name(path), *_explain(path, error), *(f"stderr: {line}" for line in stderr)]
        return False, "\n# ".join([*lines, f"files: {directory}"]).encode(errors="replace").decode()

    if keep:
        return True, f"{text}\n# files: {directory}"
    shutil.rmtree(directory)
    return True, text


def main() -> int:
    hide_preload()
    args = _parse_arguments()
    paths = sorted(args.cases.resolve().glob("*/*.py"))
    paths = [path for path in paths if not _name(path).startswith(tuple(args.left_out))]
    for prefix in args.prefixes:
        if not any(_name(path).startswith(prefix) for path in paths):
            sys.exit(f"no test's name starts with {prefix}")
    paths = [path for path in paths if _name(path).startswith(tuple(args.prefixes or [""]))]

    build = args.build.resolve()
    ours, demo = build / "tests" / "e2e", build / "examples" / "demo" / "demo"
    if not (ours / "e2e-player").exists():
        sys.exit(f"{ours} has no e2e-player: ./gpu-av test builds it")
    root = Path(tempfile.mkdtemp(prefix="run-", dir=ours))
    settings = Settings(
        player=ours / "e2e-player",
        demo=demo if demo.exists() else None,
        shader_cache=ours / "spirv",
        run_directory=root,
        environment=shim.select(environment(), args.chip) if args.chip else environment(),
        timeout=args.timeout,
    )

    print(f"1..{len(paths)}", flush=True)
    failures = 0
    with ThreadPoolExecutor(args.jobs) as pool:
        results = pool.map(lambda path: _run(path, settings, args.keep), paths)
        for number, (passed, text) in enumerate(results, 1):
            print(f"{'ok' if passed else 'not ok'} {number} - {text}", flush=True)
            failures += not passed
    if not failures and not args.keep:
        shutil.rmtree(root)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
