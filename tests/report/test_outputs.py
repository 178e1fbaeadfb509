# SPDX-License-Identifier: MIT
"""The terminal, SARIF and JUnit, and that a user's text stays text in each."""

import json
import os
import subprocess
from xml.etree import ElementTree

from .logs import (
    ESCAPED,
    PROJECT,
    ReportTest,
    error,
    nasty_records,
    notice,
    start,
    summary,
    time,
    warning,
)


class Terminal(ReportTest):
    def test_text_cannot_move_the_cursor(self):
        log = self.log(*nasty_records())
        self.report(log, "--diff", self.log(start()), "--threshold", "1", status=1)
        self.assertIn(f"error: {ESCAPED}: {ESCAPED}\n", self.stdout)
        self.assertTrue((self.stdout + self.stderr).replace("\n", "").isprintable())

    def test_the_launcher_sets_nothing_up(self):
        command = [PROJECT / "gpu-av", "report", self.log(time(name="\u5f71"))]
        env = {**os.environ, "GPU_AV_CACHE": str(self.root / "cache"), "LC_ALL": "C.UTF-8"}
        text = subprocess.run(command, env=env, capture_output=True, check=True).stdout.decode()
        self.assertIn("compute shader aa (\u5f71)", text)
        self.assertFalse((self.root / "cache").exists())

    def test_a_log_is_never_overwritten(self):
        first, second = self.log(time()), self.log(time())
        before = first.read_text()
        self.report("--html", first, second, status=1)
        self.assertIn(f"{first} is a log", self.stderr)
        self.assertEqual(first.read_text(), before)
        self.report(first, "--junit", self.root / "absent/file", status=1)
        self.assertIn("cannot write", self.stderr)


class Sarif(ReportTest):
    def sarif(self, *arguments):
        (run,) = json.loads(self.written("--sarif", *arguments))["runs"]
        return run

    def test_a_result_for_each_finding(self):
        race = error(file="my shaders\\a.comp", column=3, other={"file": "/b.h", "line": 4})
        stripped = warning(file=None, line=None)
        run = self.sarif(self.log(start(), race, race, stripped), "--diff", self.log(race))
        rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
        self.assertEqual(rules, ["array-bounds", "buffer-bounds", "nan"])
        fields = "ruleId", "level", "occurrenceCount", "baselineState"
        self.assertEqual(
            [[result[field] for field in fields] for result in run["results"]],
            [["buffer-bounds", "error", 2, "unchanged"], ["nan", "warning", 1, "new"]],
        )
        first, second = run["results"]
        self.assertEqual(
            first["locations"][0]["physicalLocation"],
            {
                "artifactLocation": {"uri": "my%20shaders/a.comp"},
                "region": {"startLine": 7, "startColumn": 3},
            },
        )
        other = first["relatedLocations"][0]["physicalLocation"]
        self.assertEqual(other["artifactLocation"]["uri"], "file:///b.h")
        name = "compute shader aa, SPIR-V offset 0x00000064"
        self.assertEqual(second["locations"][0]["logicalLocations"], [{"name": name}])

    def test_each_result_has_a_physical_location(self):
        bare = {"file": None, "line": None}
        log = self.log(
            error(**bare),
            error(**bare, shader="bb", api="opengl"),
            error(**bare, shader=None, stage=None, spirv_offset=None),
            notice(),
        )
        places = [r["locations"][0]["physicalLocation"] for r in self.sarif(log)["results"]]
        self.assertEqual(
            [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places],
            [("aa.spv", 1), ("bb.glsl", 1), (log.name, 3), (log.name, 4)],
        )

    def test_a_message_has_no_placeholder_or_link(self):
        (result,) = self.sarif(self.log(error(message="{0} [a](1)\x1b")))["results"]
        self.assertEqual(result["message"]["text"].splitlines()[0], r"{{0}} [a] (1)\x1b")


class Junit(ReportTest):
    def suites(self, *arguments, status=0):
        return list(ElementTree.fromstring(self.written("--junit", *arguments, status=status)))

    def test_errors_fail_and_warnings_and_quiet_checks_pass(self):
        errors = error(), error(spirv_offset=4), error(spirv_offset=8, variable="other")
        (suite,) = self.suites(self.log(start(), *errors, warning(), summary()))
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("4", "2"))
        self.assertEqual(
            [(case.get("name"), [child.tag for child in case]) for case in suite.iter("testcase")],
            [
                ("buffer-bounds at a.comp:7", ["failure"]),
                ("buffer-bounds at a.comp:7 #2", ["failure"]),
                ("nan at a.comp:7", ["system-out"]),
                ("array-bounds", []),
            ],
        )

    def test_an_empty_log_passes_nothing(self):
        (suite,) = self.suites(self.log())
        self.assertEqual([suite.get(name) for name in ("tests", "errors", "skipped")], list("211"))

    def test_the_threshold_is_a_case(self):
        arguments = "--diff", self.log(time()), "--threshold", "10"
        for cycles, failures in (1000, 0), (2000, 1):
            _, suite = self.suites(self.log(time(cycles=cycles)), *arguments, status=failures)
            self.assertEqual((suite.get("tests"), suite.get("failures")), ("1", str(failures)))

    def test_text_stays_text(self):
        (suite,) = self.suites(self.log(*nasty_records()))
        self.assertEqual(suite.find("testcase/failure").get("message"), ESCAPED)
