# SPDX-License-Identifier: MIT
"""piglit, run by its own runner.

Each batch is a profile of its own, cut from piglit's.  That gives every test its own log, which
the processes that it forks share, and spares piglit loading 43,000 tests for each batch.
"""

import gzip
import json
import shutil
import threading
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from .. import packages
from ..console import Error
from ..files import stamps
from ..packages import Need
from ..process import Environment
from . import children
from .findings import Findings
from .results import Result, Status

_NEEDS = (Need("program", "piglit", "piglit"), children.XVFB)
_STATUSES: dict[str, Status] = {
    "pass": "Pass",
    "skip": "Skip",
    "warn": "Warn",
    "fail": "Fail",
    "timeout": "Timeout",
    "crash": "Crash",
}


def _root(program: Path, env: Environment) -> Path:
    """Return the directory of piglit's tests and binaries, as piglit finds it."""
    if env.get("PIGLIT_BUILD_DIR"):
        return Path(env["PIGLIT_BUILD_DIR"])
    prefix = program.parent.parent
    for root in (program.parent, *prefix.glob("lib/*/piglit"), *prefix.glob("lib*/piglit")):
        if (root / "framework").is_dir():
            return root
    raise Error(f"cannot find the tests of {program}; set PIGLIT_BUILD_DIR to their directory")


def _profile_files(tests: Path, profile: str) -> Iterator[Path]:
    if (meta := tests / f"{profile}.meta.xml").is_file():
        for part in ET.parse(meta).iter("Profile"):
            yield from _profile_files(tests, part.text or "")
    elif (file := tests / f"{profile}.xml.gz").is_file():
        yield file
    else:
        known = sorted({file.name.partition(".")[0] for file in tests.glob("*.xml*")})
        raise Error(f'piglit has no profile "{profile}"; {tests} has {", ".join(known) or "none"}')


def _result(data: dict[str, Any], log: Path) -> Result:
    status = _STATUSES.get(data["result"], "Missing")
    if status == "Pass" and data["returncode"]:  # piglit lets passed subtests hide this
        status = "Fail"
    subtests = {
        name: _STATUSES.get(value, "Missing")
        for name, value in data["subtests"].items()
        if name != "__type__"
    }
    findings = Findings()
    findings.read_text(data["err"])
    if log.exists():
        with log.open(errors="replace") as records:
            for line in records:
                findings.read_record(line)
    seconds = max(0.0, data["time"]["end"] - data["time"]["start"])
    output = f"$ {data['command']}\n{data['out']}{data['err']}{data['traceback'] or ''}"
    return Result(status, seconds, subtests, findings, output)


class Piglit:
    batch_size = 100
    shares_processes = False

    def __init__(self, profile: str, timeout: int, env: Environment, stop: threading.Event) -> None:
        packages.ensure(_NEEDS)
        self._program = Path(shutil.which("piglit", path=packages.search_path()) or "").resolve()
        self._files = list(_profile_files(_root(self._program, env) / "tests", profile))
        self._timeout, self._stop = timeout, stop
        self._tests: dict[str, ET.Element] = {}

    def identity(self) -> list[object]:
        return [stamps([self._program, *self._files]), self._timeout]

    def spelling(self, name: str) -> str:
        return name.lower().replace("/", "@")  # piglit's summaries show the groups with slashes

    def names(self, wanted: list[str] | None, env: Environment) -> list[str]:
        for file in self._files:
            with gzip.open(file) as text:
                self._tests |= {test.attrib["name"]: test for test in ET.parse(text).iter("Test")}
        return list(self._tests)

    def _write_profile(self, path: Path, logs: dict[str, Path]) -> None:
        profile = ET.Element("PiglitTestList", count=str(len(logs)), name="batch")
        for name, log in logs.items():
            test = ET.SubElement(profile, "Test", self._tests[name].attrib)
            test.extend(self._tests[name])
            variables = ET.SubElement(test, "environment")
            ET.SubElement(variables, "env", name="MESA_GPU_AV_LOG", value=str(log))
        path.write_bytes(gzip.compress(ET.tostring(profile)))

    def run(self, names: list[str], env: Environment) -> dict[str, Result]:
        with children.sandbox(env, True, self._stop) as (scratch, env):
            logs = {name: scratch / f"{number}.jsonl" for number, name in enumerate(names)}
            profile, directory = scratch / "batch.xml.gz", scratch / "results"
            self._write_profile(profile, logs)

            env |= {"PIGLIT_NO_FAST_SKIP": "1", "PIGLIT_COMPRESSION": "none"}
            if env.get("GALLIUM_DRIVER") == "radeonsi":  # Xvfb gives it no screen
                env.setdefault("PIGLIT_PLATFORM", "surfaceless_egl")
            command = [str(self._program), "run", "--no-concurrency", "--backend=json"]
            command += ["--log-level=dummy", f"--timeout={self._timeout}"]
            command += [str(profile), str(directory)]
            with closing(children.Child(command, env, scratch, self._stop)) as piglit:
                output = list(piglit.lines())
            if piglit.status != 0:
                raise Error(f"piglit's runner failed:{children.tail(output)}")

            tests = json.loads((directory / "results.json").read_text())["tests"]
            return {name: _result(tests[name], log) for name, log in logs.items()}
