# SPDX-License-Identifier: MIT
"""Logs that are damaged, re-saved, or written by a later driver."""

import gzip
import json
import random
import tracemalloc
from unittest import mock

from tools.report import reader, room
from tools.report.run import Run

from .logs import (
    SAMPLE,
    ReportTest,
    branch,
    command,
    counts,
    error,
    frame,
    heat,
    jsonl,
    line,
    progress,
    stack,
    start,
    summary,
    time,
    warning,
)


def body(text):
    return text.partition("\n")[2]


class Reading(ReportTest):
    def test_the_sample_of_version_1_opens(self):
        text = self.report(SAMPLE)
        self.assertEqual(self.stderr, "")
        self.assertIn("Findings: 1 error at 1 site\n", text)
        self.assertIn("at update.comp:29\n29 | particles[i] = vec4(position, velocity);\n", text)
        self.assertIn("1.58 ms 10,048 158 ns compute shader bb7f3595a5bc40f4 (update part", text)
        self.assertIn("857 us 3.05 ms 2,009,600 update.comp:24 ", text)
        self.assertIn("765 us frame 2, led by fragment\n", text)
        self.assertIn("// Throws each particle", self.written("--html", SAMPLE))

    def test_a_saved_copy_reads_the_same(self):
        clean = SAMPLE.read_text()
        records = [json.loads(row) for row in clean.splitlines()]
        expected = body(self.report(SAMPLE))
        for name, text in {
            "CRLF": clean.replace("\n", "\r\n"),
            "CR": clean.replace("\n", "\r"),
            "byte order marks": "\ufeff" + clean.replace("\n", "\n\ufeff", 1),
            "blank lines and spaces": "\n" + clean.replace("\n", " \n\n\t"),
            "whole numbers with a point": clean.replace('"line":29,', '"line":29.0,'),
            "no last line end": clean.rstrip(),
            "unknown fields": jsonl(*({"later": [{}], **record} for record in records)),
            "null fields": jsonl(*({"name": None, **record} for record in records)),
        }.items():
            with self.subTest(name):
                self.assertEqual(body(self.report(self.file(text))), expected)
                self.assertEqual(self.stderr, "")

    def test_an_empty_log_is_not_called_clean(self):
        log = self.file("")
        text = self.report(log)
        self.assertIn(f"{log} has no records", text)
        self.assertNotIn("Findings: none", text)
        self.assertIn("Findings: none", self.report(self.log(start(), summary())))
        self.assertIn("Findings: no check was on", self.report(self.log(start(checks=[]))))

    def test_a_cut_anywhere_loses_one_record_and_names_it(self):
        first, last = jsonl(start(), error()), jsonl(time())
        for size in range(1, len(last) - 1, 7):
            log = self.file(first + last[:size])
            self.assertIn("1 error at 1 site", self.report(log))
            self.assertEqual(self.stderr, f"gpu-av: {log}:3: skipped a record that is cut off\n")
            self.report(self.file(last[:size]))

    def test_a_record_appended_to_a_cut_line_is_read(self):
        log = self.file(jsonl(time())[:40] + jsonl(error(message='{"v":1}')))
        self.assertIn('buffer-bounds: {"v":1}', self.report(log))
        self.assertIn(f"{log}:1: skipped the start of the line", self.stderr)

    def test_each_skip_has_its_line_and_cause(self):
        log = self.file(
            jsonl(time(), {"v": 1, "type": "later"}, {"v": 1, "type": "later"}, time(v=2))
            + "[1]\n"
            + jsonl(time(cycles="9"), time(cycles=float("nan")), {"v": 1}, error(line=True))
            + "[" * 100_000
        )
        text = self.report(log)
        self.assertIn("100.0% 1.00 us 10 100 ns compute\n", text)
        self.assertIn("1 error at 1 site", text)
        self.assertEqual(
            self.stderr.replace(f"gpu-av: {log}:", "").splitlines(),
            [
                "2-3: skipped a record of the unknown type 'later'",
                "4: skipped a record of format version 2; this report reads 1",
                "5: skipped text that is not a JSON object",
                '6-7: skipped a time record whose "cycles" is missing or not a number from 0',
                "8: skipped a record without a type",
                '9: skipped the field "line", which is not a whole number from 0',
                "10: skipped text that is not a JSON object",
            ],
        )

    def test_what_is_no_log_is_refused(self):
        for contents in b"gpu-av: error\n", gzip.compress(b"{}"), jsonl(time()).encode("utf-16"):
            log = self.file(contents)
            self.report(log, status=1)
            self.assertIn(f"{log}:1: this is not a log", self.stderr)
        self.report(self.root / "absent", status=1)
        self.assertIn("absent: No such file", self.stderr)
        self.report(self.root, status=1)
        self.assertIn("Is a directory", self.stderr)

    def test_a_line_past_the_limit_is_skipped(self):
        record = jsonl(error())
        with mock.patch.object(reader, "_LONGEST_LINE", len(record)):
            log = self.file(record + " " + record + "x" * 1000 + "\n" + record)
            self.assertIn("2 errors at 1 site", self.report(log))
        self.assertIn(f"{log}:2-3: skipped a line of more than", self.stderr)

    def test_no_value_in_any_field_breaks_an_output(self):
        rng = random.Random(1)
        values = [None, True, -1, 0, 1.5, 2**64 - 1, 10**400, "", "\ud800\0", [], [[]], {}, {"": 0}]
        records = [json.loads(row) for row in SAMPLE.read_text().splitlines()]
        records += [frame(labels={"a > b": 5}, wall_ns=9), line(), warning(ulps=2, other={})]
        records += [counts(), stack("a:1 b:2", 5), branch(), command(), heat(1, 1, [1], [1])]
        records += [progress(counts()), progress(branch())]
        damaged = [
            {**record, name: value} for record in records for name in record for value in values
        ]
        rng.shuffle(damaged)
        logs = [self.log(*damaged[part::3], time()) for part in range(3)]
        outputs = [
            f"--{kind}={self.root / kind}" for kind in ("html", "sarif", "junit", "pprof", "lcov")
        ]
        for new, old in zip(logs, logs[1:] + logs[:1], strict=True):
            self.assertIn("Compared with", self.report(new, "--diff", old, *outputs))


class Memory(ReportTest):
    def held(self, count):
        records = (
            r
            for n in range(count)
            for r in (frame(frame=n), error(frame=n), line(), progress(time(cycles=n)))
        )
        log = self.log(*records)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        run = Run([log])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        self.assertEqual(run.records.total(), 4 * count)
        return peak

    def test_it_does_not_grow_with_the_log(self):
        self.assertLess(self.held(3000), 1.2 * self.held(750))

    def test_what_finds_no_room_is_counted(self):
        log = self.log(*(warning(spirv_offset=n) for n in range(10)), error())
        with mock.patch.object(room, "_text_bytes", return_value=6 << 20):
            text = self.report(log)
        self.assertIn("Findings: 1 error at 1 site, 10 warnings at 4 sites", text)
        self.assertIn("warning sites filled the 25 MB kept for them, and 6 more records", text)
