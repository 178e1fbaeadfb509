# SPDX-License-Identifier: MIT
"""The report reads all that today's driver writes, and finds the demo's source in it."""

import subprocess
from pathlib import Path

import harness
from harness import Case

LAUNCHER = Path(harness.__file__).resolve().parents[3] / "gpu-av"


def test(case: Case) -> None:
    expect = case.run_demo("1,lines")
    expect.error("buffer-bounds")
    if not expect.executes:
        return

    page = case.directory / "report.html"
    command = [LAUNCHER, "report", case.directory / "process-1/log", "--top=0", f"--html={page}"]
    report = subprocess.run(command, capture_output=True, text=True, check=True)
    assert report.stderr == ""
    assert "Findings: 1 error at 1 site" in report.stdout
    assert " 2,009,600  update.comp:24 " in report.stdout
    # A comment has no record of its own, so it comes from the embedded file.
    assert "// Throws each particle from a fountain" in page.read_text()
