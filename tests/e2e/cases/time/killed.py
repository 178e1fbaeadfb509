# SPDX-License-Identifier: MIT
"""Progress records add up to the profile, though the program never waits or ends."""

from harness import Case
from harness.progress import await_sum, total
from harness.stock import SPIN


def test(case: Case) -> None:
    for killed in True, False:
        gpu = case.start(words="counts,lines")
        gpu.use(SPIN, bindings=[gpu.buffer("results", [0] * 16)])
        with gpu.label("physics"):
            gpu.dispatch(push=[100])
        commands = gpu.finish()

        expect = gpu.expect
        gpu.submit(commands)
        await_sum(expect, "pass", "draws", 1)
        gpu.submit(commands, wait="never")
        await_sum(expect, "line", "hits", 2 * 1600, line=expect.position("the work")["line"])
        expect.record("progress", of="time", sources=SPIN.files)
        expect.record("progress", n=2, of="pass", labels=["physics"], draws=1)

        if killed:
            gpu.instance.process.kill()
            expect.no_summary_needed()
            expect.time(n=0)
            continue

        gpu.exit()
        for time in expect.time(draws=2):
            for name in "cycles", "instructions", "invocations", "draws":
                assert time[name] == total(expect, "time", name)
