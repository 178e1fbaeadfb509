# SPDX-License-Identifier: MIT
"""Takes batches of tests to their verdicts: off, on, and both again where they differ."""

import datetime
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field

from ..console import say
from ..process import Environment
from .children import DisplayLost
from .results import Kind, Result, Suite, Verdict, differences, regresses

_PROGRESS_SECONDS = 10


@dataclass
class Batch:
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    new_off: dict[str, Result] = field(default_factory=dict)
    logs: dict[str, str] = field(default_factory=dict)  # what each test printed in each run

    def log(self, title: str, results: dict[str, Result]) -> None:
        for name, result in results.items():
            self.logs[name] = f"{self.logs.get(name, '')}==== {title}: {result.status}\n"
            self.logs[name] += f"{result.output}\n"


@dataclass(frozen=True)
class Comparison:
    suite: Suite
    off_env: Environment
    on_env: Environment
    known_off: dict[str, Result]
    reruns: int
    on_first: bool

    def _run(self, names: list[str], on: bool, batch: Batch) -> dict[str, Result]:
        try:
            results = self.suite.run(names, self.on_env if on else self.off_env) if names else {}
        except DisplayLost:
            if half := len(names) // 2:
                return self._run(names[:half], on, batch) | self._run(names[half:], on, batch)
            results = {names[0]: Result("Crash", output="The X server ended during this test.")}
        batch.log("on" if on else "off", results)
        return results

    def _run_off(self, names: list[str], batch: Batch) -> None:
        batch.new_off = self._run([n for n in names if n not in self.known_off], False, batch)

    def _confirm(self, suspects: list[str], company: list[str] | None, batch: Batch) -> list[str]:
        """Judge the suspects whose difference shows in every rerun, and return the others."""
        kinds: dict[str, set[Kind]] = {name: {"regressed", "changed"} for name in suspects}
        latest: dict[str, tuple[Result, Result]] = {}
        for _ in range(self.reruns):
            if not (standing := [name for name in suspects if kinds[name]]):
                break
            off, on = (self._run(company or standing, side, batch) for side in (False, True))
            for name in standing:
                first = batch.verdicts[name]
                assert first.off
                latest[name] = off[name], on[name]
                if not regresses(*latest[name]):
                    kinds[name].discard("regressed")
                if differences(*latest[name]) != differences(first.off, first.on):
                    kinds[name].discard("changed")

        for name in filter(kinds.get, suspects):
            verdict = batch.verdicts[name]
            verdict.kind = "regressed" if "regressed" in kinds[name] else "changed"
            verdict.off, shown = latest[name]
            verdict.on.status, verdict.on.subtests = shown.status, shown.subtests
            if company:
                verdict.on.findings.warnings.append("it differs only with the rest of its batch")
        return [name for name in suspects if not kinds[name]]

    def judge(self, names: list[str]) -> Batch:
        batch = Batch()
        if not self.on_first:
            self._run_off(names, batch)
        on = self._run(names, True, batch)
        if self.on_first:
            clean = {"Pass"}
            self._run_off(
                [n for n in names if {on[n].status, *on[n].subtests.values()} != clean], batch
            )

        for name in names:
            off = batch.new_off.get(name) or self.known_off.get(name)
            kind: Kind = "flaky" if off and differences(off, on[name]) else "same"
            batch.verdicts[name] = Verdict(name, kind, off, on[name])

        suspects = [name for name in names if batch.verdicts[name].kind == "flaky"]
        unconfirmed = self._confirm(suspects, None, batch)
        if self.suite.shares_processes and len(suspects) < len(names):
            # An earlier case may have left the damage that this one trips over.
            self._confirm(unconfirmed, names, batch)
        return batch


def in_batches(
    judge: Callable[[list[str]], Batch],
    names: list[str],
    size: int,
    jobs: int,
    stop: threading.Event,
) -> Generator[Batch, None, None]:
    """Yield batches as they finish.  Closing the iterator ends those that are running."""
    size = max(1, min(size, -(-len(names) // jobs)))
    batches = [names[start : start + size] for start in range(0, len(names), size)]
    random.Random(0).shuffle(batches)  # so that what is done foretells the time of what is left
    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed(pool.submit(judge, batch) for batch in batches):
            yield future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


class Progress:
    def __init__(self, total: int, done: list[Verdict]) -> None:
        self._total, self._resumed = total, len(done)
        self._counts: Counter[str] = Counter()
        self._began = time.monotonic()
        self._shown = float("-inf")
        self._count(done)

    def _count(self, verdicts: list[Verdict]) -> None:
        for verdict in verdicts:
            self._counts.update(["done", verdict.kind])
            self._counts["errors"] += bool(verdict.on.findings.errors)
            self._counts["shaders"] += verdict.on.findings.shaders

    def add(self, verdicts: list[Verdict]) -> None:
        self._count(verdicts)
        now, counts = time.monotonic(), self._counts
        done = counts["done"]
        if now - self._shown < _PROGRESS_SECONDS and done < self._total:
            return
        self._shown = now
        left = (now - self._began) * (self._total - done) / (done - self._resumed)
        say(
            f"{done:,} of {self._total:,} tests, {datetime.timedelta(seconds=round(left))} left: "
            f"{counts['regressed']:,} regressed, {counts['flaky']:,} flaky, "
            f"{counts['errors']:,} with errors; {counts['shaders']:,} shaders instrumented"
        )
