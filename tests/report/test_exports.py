# SPDX-License-Identifier: MIT
"""--pprof and --lcov, and the tools that read them where those are installed."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

from .logs import NASTY, ReportTest, branch, counts, line, nasty_records, stack, start, time


def varints(data):
    number = shift = 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0


def fields(data):
    """Return the values of each field of a protocol buffer."""
    found, stream = {}, iter(data)
    for key in varints(stream):
        value = next(varints(stream))
        if key & 7 == 2:
            value = bytes(next(stream) for _ in range(value))
        found.setdefault(key >> 3, []).append(value)
    return found


class Pprof(ReportTest):
    RECORDS = (
        counts(90, cycles=1000, name="blur", samples=7),
        line(),
        stack("main:9", 100, instructions=30),
        stack("main:7 tap:2", 600, instructions=60, samples=7),
    )

    def write(self, *records):
        self.report(self.log(*records), "--pprof", self.root / "profile")
        return self.root / "profile"

    def test_samples_have_their_stacks_and_values(self):
        profile = fields(gzip.decompress(self.write(*self.RECORDS).read_bytes()))
        strings = [text.decode() for text in profile[6]]
        names = {f[1][0]: strings[f[2][0]] for f in map(fields, profile[5])}
        lines = {at[1][0]: fields(at[4][0]) for at in map(fields, profile[4])}
        places = {number: f"{names[at[1][0]]}:{at[2][0]}" for number, at in lines.items()}
        self.assertEqual(strings[0], "")
        self.assertEqual(
            [strings[fields(kind)[1][0]] for kind in profile[1]],
            ["time", "instructions", "samples", "loads", "stores", "atomics"],
        )
        shader = "compute shader aa (blur):0"
        self.assertEqual(
            [
                ([places[at] for at in varints(sample[1][0])], list(varints(sample[2][0]))[:3])
                for sample in map(fields, profile[2])
            ],
            [
                (["main:9", shader], [100, 30, 0]),
                (["tap:2", "main:7", shader], [600, 60, 7]),
                ([shader], [300, 0, 0]),
            ],
        )

    def test_pprof_opens_it(self):
        if not shutil.which("go"):
            self.skipTest("go is not on PATH")
        path = self.write(*self.RECORDS, *nasty_records())
        top = subprocess.check_output(["go", "tool", "pprof", "-top", path], text=True)
        self.assertRegex(top, r"100ns +10.00% .* 700ns +70.00% +main\n")

    def test_a_log_without_a_profile_is_refused(self):
        self.report(self.log(start()), "--pprof", self.root / "profile", status=1)
        self.assertIn("the logs have no profile", self.stderr)


class Lcov(ReportTest):
    TEXT = "void main() {\nif (a)\nb();\nelse if (c)\nd();\n}\n"

    def run_that_takes(self, first, second, text=TEXT, **shader):
        return self.log(
            counts(sources={"a.comp": text}, **shader),
            line(hits=first + second, source=text.split("\n")[1], **shader),
            line(line=3, hits=first, **shader),
            line(line=4, hits=second, **shader),
            line(line=5, hits=0, **shader),
            branch(taken=[first, second], **shader),
            branch(line=4, taken=[0, second], **shader),
        )

    def test_lines_and_branches_are_merged_over_logs_and_shaders(self):
        first = self.run_that_takes(10, 0)
        self.assertEqual(
            self.written("--lcov", first).split()[2:],
            [
                "BRDA:2,0,0,10",
                "BRDA:2,0,1,0",
                "BRDA:4,0,0,-",
                "BRDA:4,0,1,-",
                "BRF:4",
                "BRH:1",
                "DA:2,10",
                "DA:3,10",
                "DA:4,0",
                "DA:5,0",
                "LF:4",
                "LH:2",
                "end_of_record",
            ],
        )
        others = self.run_that_takes(1, 0), self.run_that_takes(0, 5, shader="bb")
        self.assertEqual(
            self.written("--lcov", first, *others).split()[2:],
            [
                "BRDA:2,0,0,11",
                "BRDA:2,0,1,5",
                "BRDA:4,0,0,0",
                "BRDA:4,0,1,5",
                "BRF:4",
                "BRH:3",
                "DA:2,16",
                "DA:3,11",
                "DA:4,5",
                "DA:5,0",
                "LF:4",
                "LH:3",
                "end_of_record",
            ],
        )
        self.assertEqual(self.stderr, "")

    def test_a_file_is_the_one_on_disk_or_else_a_copy(self):
        (self.root / "a.comp").write_text(self.TEXT)
        edited = self.TEXT.replace("(a)", "(z)")
        logs = self.run_that_takes(1, 1), self.run_that_takes(1, 1, text=edited, shader="bb")
        paths = re.findall("SF:(.*)", self.written("--lcov", *logs, "--source", self.root))
        self.assertEqual(paths[0], str(self.root.resolve() / "a.comp"))
        self.assertEqual([Path(path).read_text() for path in paths], [self.TEXT, edited])

    def test_a_name_neither_adds_a_record_nor_leaves_the_directory(self):
        for file in NASTY, "../../x\nSF:y", "..":
            log = self.log(counts(sources={file: "x"}), line(file=file), line(file=f"{file}2"))
            rows = self.written("--lcov", log).splitlines()
            copy, _ = sorted(
                (row[3:] for row in rows if row[:3] == "SF:"), key=lambda p: p[-1] == "2"
            )
            self.assertEqual(Path(copy).resolve().parents[1], self.root.resolve() / "output.src")
            self.assertIn("1 source file missing", self.stderr)

    def test_a_line_with_work_but_no_hits_has_run(self):
        log = self.log(counts(), line(hits=None, instructions=5), line(line=3, hits=0))
        self.assertLessEqual({"DA:2,1", "DA:3,0"}, set(self.written("--lcov", log).split()))

    def test_what_it_cannot_cover_is_said(self):
        stripped = line(shader="bb", file=None, line=None, spirv_offset=64)
        self.written("--lcov", self.log(line(), stripped))
        self.assertIn("without MESA_GPU_AV=counts", self.stderr)
        self.assertIn("1 shader without source lines", self.stderr)
        self.report(self.log(time(), stripped), "--lcov", self.root / "none", status=1)
        self.assertIn("the logs have no source lines", self.stderr)

    def test_genhtml_reads_it(self):
        if not shutil.which("genhtml"):
            self.skipTest("genhtml is not on PATH")
        self.written("--lcov", self.run_that_takes(10, 0))
        command = ["genhtml", "--branch-coverage", "-o", self.root / "html", self.root / "output"]
        said = subprocess.check_output(command, text=True)
        self.assertIn("(2 of 4 lines)", said)
        self.assertIn("(1 of 4 branches)", said)
