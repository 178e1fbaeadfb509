# SPDX-License-Identifier: MIT
"""Records as the driver writes them, and a way to run the report on them."""

import base64
import io
import json
import struct
import tempfile
import unittest
import zlib
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from tools import cli

PROJECT = Path(__file__).resolve().parents[2]
SAMPLE = PROJECT / "tests/samples/v1/log.jsonl"

MARKUP = "</title></style><img src=x onerror=alert(1)>\"'&amp;{{7*7}}]]>"
NASTY = MARKUP + "\x1b[2J\x9b\r\n\0\u202e\ud800\uffff"
ESCAPED = MARKUP + r"\x1b[2J\x9b\r\n\x00\u202e\ud800\uffff"


def _record(kind, **defaults):
    """Return a maker of such records.  A field that is given as None is left out."""

    def make(**fields):
        record = {"v": 1, "type": kind, **defaults, **fields}
        return {name: value for name, value in record.items() if value is not None}

    return make


_SHADER = {"stage": "compute", "shader": "aa"}
_SITE = {**_SHADER, "message": "past the end", "file": "a.comp", "line": 7, "spirv_offset": 100}

start = _record("start", api="vulkan", driver="lavapipe", checks=["buffer-bounds", "array-bounds"])
summary = _record("summary")
error = _record("error", check="buffer-bounds", **_SITE)
warning = _record("warning", check="nan", **_SITE)
notice = _record("warning", message="descriptor buffers are not checked")
time = _record("time", **_SHADER, entry="main", cycles=1000, unit="ns", invocations=10)
line = _record("line", **_SHADER, file="a.comp", line=2, cycles=600, hits=10)
frame = _record("frame", frame=0, stages={"compute": 1000}, unit="ns")
branch = _record("branch", **_SHADER, file="a.comp", line=2, index=0, taken=[10, 0])
command = _record("pass", labels=[], command="vkCmdDispatch", cycles=1000, unit="ns", draws=1)


def counts(instructions=1000, **fields):
    return time(**{"cycles": None, "instructions": instructions, "lanes": 1, **fields})


def stack(path, cycles, **fields):
    """The path is outermost first, as in "main:9 shade:4"."""
    calls = [call.split(":") for call in reversed(path.split())]
    calls = [{"function": name, "file": "a.comp", "line": int(number)} for name, number in calls]
    return _record("stack", **_SHADER, unit="ns")(stack=calls, cycles=cycles, **fields)


def progress(record, run="1"):
    return {**record, "type": "progress", "of": record["type"], "run": run}


def heat(width, height, costs, layers, **fields):
    def plane(values):
        return base64.b64encode(zlib.compress(struct.pack(f"<{len(values)}I", *values))).decode()

    planes = {"cost": plane(costs), "overdraw": plane(layers), "pass": "main pass"}
    make = _record("heat", frame=0, index=0, tile=1, scale=16, unit="ns", **planes)
    return make(width=width, height=height, **fields)


def source(text):
    return time(cycles=0, invocations=0, draws=0, sources={"a.comp": text})


def nasty_records():
    shader = dict.fromkeys(["stage", "shader", "entry", "name", "file"], NASTY)
    fields = "check message source variable vuid suppress command command_buffer pipeline"
    return [
        start(api=NASTY, driver=NASTY, checks=[NASTY]),
        error(**shader, **dict.fromkeys(fields.split(), NASTY), labels=[NASTY]),
        warning(resource={"name": NASTY}, other={"file": NASTY, "access": NASTY}),
        time(**shader, unit=NASTY, specialization={NASTY: 1}),
        line(**shader, unit=NASTY, source=NASTY),
        {**stack("main:1", 5, **shader, unit=NASTY), "stack": [{"function": NASTY}] * 2},
        command(labels=[NASTY], unit=NASTY, command=NASTY, pipeline=NASTY, **{"pass": NASTY}),
        heat(1, 1, [1], [1], labels=[NASTY], unit=NASTY, **{"pass": NASTY}),
        frame(stages={NASTY: 5}, labels={NASTY: 5}, unit=NASTY),
        {"v": 1, "type": NASTY[-20:]},
    ]


def _as_logged(record):
    if record.get("type") not in ("stack", "branch", "pass", "progress", "heat"):
        return record
    detail = {name: value for name, value in record.items() if name != "v"}
    return {"v": 1, "type": "start", "detail": detail}


def jsonl(*records):
    return "".join(json.dumps(_as_logged(x), separators=(",", ":")) + "\n" for x in records)


class ReportTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        self.logs = 0

    def file(self, contents):
        self.logs += 1
        path = self.root / f"log{self.logs}"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def log(self, *records):
        return self.file(jsonl(*records))

    def report(self, *arguments, status=0):
        """Return the text with runs of spaces made one.  self.stdout has it as it was."""
        with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
            result = cli.main(["report", *map(str, arguments)])
        self.stdout, self.stderr = stdout.getvalue(), stderr.getvalue()
        self.assertEqual(result, status, self.stdout + self.stderr)
        return "".join(" ".join(row.split()) + "\n" for row in self.stdout.splitlines())

    def written(self, flag, *arguments, status=0):
        self.report(*arguments, flag, self.root / "output", status=status)
        return (self.root / "output").read_text(encoding="utf-8")
