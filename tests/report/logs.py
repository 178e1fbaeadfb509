# SPDX-License-Identifier: MIT
"""Records as the driver writes them, and a way to run the report on them."""

import io
import json
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from tools import cli

PROJECT = Path(__file__).resolve().parents[2]
SAMPLE = PROJECT / "tests/samples/v1/log.jsonl"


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


def source(text):
    return time(cycles=0, invocations=0, draws=0, sources={"a.comp": text})


def jsonl(*records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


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
