# SPDX-License-Identifier: MIT
"""The command line of ./gpu-av regress."""

import argparse
import dataclasses
import os
import re
import shutil
import signal
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ..arguments import count
from ..console import Error, say
from ..drivers import switched_off
from ..files import stamps
from ..layout import locked
from ..process import Environment
from . import identity, reports, selection
from .deqp import Deqp
from .piglit import Piglit
from .results import Suite, Verdict
from .runner import Batch, Comparison, Progress, in_batches
from .store import Baseline, Plan, Run


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from error


def add_suites(parser: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    """Add the subcommands, and return those that need a driver."""
    suites = parser.add_subparsers(dest="suite", metavar="SUITE", required=True)

    def add(name: str, text: str) -> argparse.ArgumentParser:
        return suites.add_parser(name, help=text, description=text, allow_abbrev=False)

    piglit = add("piglit", "run piglit, installing it if need be")
    piglit.add_argument("--profile", default="quick", help="piglit's; default: %(default)s")

    deqp = add("deqp", "run your build of dEQP")
    deqp.add_argument("--binary", required=True, metavar="FILE", help="deqp-vk, deqp-gles31, ...")
    deqp.add_argument("arguments", nargs="*", metavar="-- ARG", help="passed on to the binary")

    merge = add("merge", "merge the results of shards, or read those of an unfinished run")
    merge.add_argument("directories", nargs="+", type=Path, metavar="DIR")

    for command in (piglit, deqp, merge):
        option = command.add_argument
        option("--output", type=Path, metavar="DIR", help="default: one in the cache")
        option("--fail-on-findings", action="store_true", help="fail on errors and skipped shaders")

    for command in (piglit, deqp):
        option = command.add_argument
        option("--caselist", type=Path, metavar="FILE", help="run these tests, one on each line")
        for name, text in (("--filter", "run only"), ("--exclude", "leave out")):
            text += " tests whose names match; may be repeated"
            option(name, type=_pattern, action="append", default=[], metavar="REGEX", help=text)
        option("--shard", metavar="I/N", help="default: CI_NODE_INDEX/CI_NODE_TOTAL, or 1/1")
        option("--words", help="what to switch on; default: MESA_GPU_AV, or 1")
        option("--on-first", action="store_true", help="run off only what does not pass when on")
        for name, default, text in (
            ("--fraction", 1, "run every Nth test"),
            ("--jobs", len(os.sched_getaffinity(0)), "batches at once; default: %(default)s"),
            (
                "--batch",
                None,
                f"tests in a batch; default: {Piglit.batch_size} or {Deqp.batch_size}",
            ),
            ("--timeout", 60, "seconds for a test; default: %(default)s"),
            ("--reruns", 2, "times that a difference must show again; default: %(default)s"),
        ):
            option(name, type=count, default=default, metavar="N", help=text)
    return [piglit, deqp]


def _finish(
    args: argparse.Namespace, run: Run, plan: Plan, verdicts: list[Verdict], problems: list[str]
) -> int:
    if args.fail_on_findings and (found := sum(bool(v.on.findings.marks()) for v in verdicts)):
        problems.append(f"tests with errors or skipped shaders: {found:,}")
    if not any(v.on.findings.shaders or v.on.findings.errors for v in verdicts):
        problems.append(
            f"no shader was instrumented with MESA_GPU_AV={plan.words}, so the run shows nothing: "
            "check the words, the driver, and that the tests run shaders"
        )
    print(reports.write(run, plan, verdicts, problems), end="", flush=True)
    say(f"results are in {run.directory}")
    for problem in problems:
        say(f"error: {problem}")
    return 1 if problems or any(verdict.kind == "regressed" for verdict in verdicts) else 0


def _merge(args: argparse.Namespace, home: Path) -> int:
    directories, output = args.directories, args.output or home / "merged"
    if output.resolve() in [directory.resolve() for directory in directories]:
        raise Error(f"--output {output} is one of the directories to merge")
    runs = [Run(directory) for directory in directories]
    plan = dataclasses.replace(runs[0].plan(), shard=1, shards=1, key="")
    verdicts: dict[str, Verdict] = {}
    for run in runs:
        for name in ("suite", "words", "selection"):
            if getattr(run.plan(), name) != getattr(plan, name):
                raise Error(f"{run.directory} and {directories[0]} differ in their {name}")
        theirs = run.verdicts()
        if twice := verdicts.keys() & theirs.keys():
            raise Error(f"{run.directory} repeats {len(twice):,} tests of an earlier directory")
        verdicts |= theirs

    problems = []
    if lacking := plan.total - len(verdicts):
        present = {run.plan().shard for run in runs}
        absent = [str(n) for n in range(1, runs[0].plan().shards + 1) if n not in present]
        cause = f"shards left out: {', '.join(absent)}" if absent else "a run is unfinished"
        problems.append(f"{lacking:,} of {plan.total:,} tests have no result; {cause}")

    merged = Run(output)
    merged.check_ours()
    with locked(output):
        merged.start(plan)
        merged.add(verdicts.values())
        for run in runs:
            if run.logs.is_dir():
                shutil.copytree(run.logs, merged.logs, dirs_exist_ok=True)
        return _finish(args, merged, plan, list(verdicts.values()), problems)


def _select(
    args: argparse.Namespace, suite: Suite, wanted: list[str] | None, env: Environment
) -> list[str]:
    """Return the tests of all shards."""
    say("listing the tests")
    names = suite.names(wanted, env)
    if wanted is not None:
        names = selection.listed(names, wanted, suite.spelling)
    return selection.filtered(names, args.filter, args.exclude)[:: args.fraction]


def _record(batch: Batch, run: Run, baseline: Baseline) -> None:
    for verdict in batch.verdicts.values():
        if verdict.is_notable:
            (run.logs / reports.log_name(verdict.name)).write_text(batch.logs[verdict.name])
        if verdict.kind == "regressed":
            say(f"regressed: {verdict.name}: {reports.changes(verdict)[0]}")
    batch.logs.clear()
    for result in (*batch.new_off.values(), *(v.on for v in batch.verdicts.values())):
        result.output = ""
    baseline.add(batch.new_off)
    run.add(batch.verdicts.values())


def _compare(
    args: argparse.Namespace,
    home: Path,
    user: Environment,
    select_driver: Callable[[], Environment],
) -> int:
    # What can be wrong with the command is found before the build.
    shard, shards = selection.shard(args.shard, user)
    wanted = selection.read_caselist(args.caselist) if args.caselist else None
    if args.output:
        Run(args.output).check_ours()
    stop = threading.Event()
    suite: Suite
    if args.suite == "piglit":
        suite = Piglit(args.profile, args.timeout, user, stop)
    else:
        suite = Deqp(args.binary, args.arguments, args.timeout, user, stop)

    env = {**user, **select_driver()}
    words = (user.get("MESA_GPU_AV") or "1") if args.words is None else args.words
    off_env = switched_off(env)
    on_env = {**env, "MESA_GPU_AV": words}
    files = identity.driver_files(env)
    build = stamps(files)

    everything = _select(args, suite, wanted, off_env)
    if not (names := everything[shard - 1 :: shards]):
        raise Error(f"shard {shard}/{shards} is empty: only {len(everything)} tests are selected")

    tests = identity.digest(everything)
    options = identity.digest(identity.settings(on_env), tests, shard, shards, args.on_first)
    off_key = identity.digest(build, suite.identity(), identity.settings(off_env))
    key = identity.digest(off_key, options)
    plan = Plan(args.suite, words, tests, len(everything), shard, shards, key)
    run = Run(args.output or home / f"{args.suite}-{options[:8]}")

    with locked(run.directory):
        verdicts = run.resume_or_start(plan, len(names))
        pending = [name for name in names if name not in verdicts]
        # Without the driver's files, nothing would tell that it has changed.
        baseline = Baseline(home / "off", off_key if files else None)
        say(f"running {len(pending):,} tests, into {run.directory}")
        if reused := sum(name in baseline.results for name in pending):
            say(f"reusing {reused:,} results with the feature off")

        comparison = Comparison(
            suite, off_env, on_env, baseline.results, args.reruns, args.on_first
        )
        progress = Progress(len(names), list(verdicts.values()))
        size = args.batch or suite.batch_size
        with closing(in_batches(comparison.judge, pending, size, args.jobs, stop)) as batches:
            for batch in batches:
                if stamps(files) != build:
                    raise Error("the driver was rebuilt during the run; run the command again")
                _record(batch, run, baseline)
                verdicts |= batch.verdicts
                progress.add(list(batch.verdicts.values()))
        return _finish(args, run, plan, list(verdicts.values()), [])


def run(
    args: argparse.Namespace,
    cache: Path,
    user: Environment,
    select_driver: Callable[[], Environment],
) -> int:
    """Run the command.  select_driver() builds it, and returns the variables that select it."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # and not ignored, as under nohup
            signal.signal(number, signal.default_int_handler)
    home = cache / "regress"
    if args.suite == "merge":
        return _merge(args, home)
    return _compare(args, home, user, select_driver)
