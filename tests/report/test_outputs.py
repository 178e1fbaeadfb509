# SPDX-License-Identifier: MIT
"""The page, SARIF and JUnit, and that a user's text stays text in each."""

import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

from .logs import (
    PROJECT,
    ReportTest,
    error,
    frame,
    line,
    notice,
    source,
    start,
    summary,
    time,
    warning,
)

MARKUP = "</title></style><img src=x onerror=alert(1)>\"'&amp;{{7*7}}]]>"
NASTY = MARKUP + "\x1b[2J\x9b\r\n\0\u202e\ud800\uffff"
ESCAPED = MARKUP + r"\x1b[2J\x9b\r\n\x00\u202e\ud800\uffff"
TEXT = "#version 450\nfloat a = sin(b);\n/* one\n   two */\nreturn;\n"


def nasty_records():
    shader = dict.fromkeys(["stage", "shader", "entry", "name", "file"], NASTY)
    fields = "check message source variable vuid suppress command command_buffer pipeline"
    return [
        start(api=NASTY, driver=NASTY, checks=[NASTY]),
        error(**shader, **dict.fromkeys(fields.split(), NASTY), labels=[NASTY]),
        warning(resource={"name": NASTY}, other={"file": NASTY, "access": NASTY}),
        time(**shader, unit=NASTY, specialization={NASTY: 1}),
        line(**shader, unit=NASTY, source=NASTY),
        frame(stages={NASTY: 5}, labels={NASTY: 5}, unit=NASTY),
        {"v": 1, "type": NASTY[-20:]},
    ]


class Page(HTMLParser):
    """A page's tags, its text, and the cells of each table row."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.rows, self._in_cell = [], "", [], False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        elif tag == "td":
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag != "td"

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def code(self):
        """Return the listings' text by line number."""
        rows = [row for row in self.rows if len(row) in (3, 6) and row[-2].isdecimal()]
        return {int(row[-2]): row[-1] for row in rows if row[0] == "" or row[0].endswith("%")}


class Html(ReportTest):
    def page(self, *records, arguments=()):
        self.html = self.written("--html", self.log(*records), *arguments)
        return Page(self.html)

    def code(self, *records, arguments=()):
        self.page(*records, arguments=arguments)
        return Page(self.html.partition('class="panel listing"')[2]).code()

    def test_source_is_highlighted_and_heated(self):
        lines = line(cycles=600, uncertainty=20), line(line=5, cycles=150)
        page = self.page(time(), source(text=TEXT), *lines, error(line=5))
        self.assertIn(["80.0%", "600 ns", "20.0 ns", "10", "2", "float a = sin(b);"], page.rows)
        self.assertIn(["20.0%", "150 ns", "-", "10", "5", "return;  buffer-bounds"], page.rows)
        self.assertEqual(re.findall(r'"--heat: (.*?)"', self.html), ["1.0", "0.25"])
        self.assertIn('<span class="type">float</span>', self.html)
        self.assertIn('<span class="comment">   two */</span>', self.html)

    def test_source_that_disagrees_with_the_records_is_not_shown(self):
        self.assertEqual(self.code(source(text=TEXT), line(source="x = y;")), {2: "x = y;"})

    def test_a_long_file_is_shown_around_its_measured_lines(self):
        text = "".join(f"x{number};\n" for number in range(1, 1001))
        code = self.code(source(text=text), line(line=500))
        self.assertEqual(code, {number: f"x{number};" for number in range(497, 504)})

    def test_files_are_read_only_from_the_named_directory(self):
        (self.root / "shaders").mkdir()
        (self.root / "shaders/a.comp").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
        outside = self.file("private\nprivate\n")
        flag = ["--source", self.root / "shaders"]
        code = self.code(line(file="C:\\game\\a.comp"), arguments=flag)
        self.assertEqual(code, {1: "one", 2: "two"})
        for file in str(outside), f"../{outside.name}":
            for arguments in flag, []:
                self.assertEqual(self.code(line(file=file), arguments=arguments), {2: ""})

    def test_bars_are_as_high_as_their_times(self):
        page = self.page(
            frame(stages={"vertex": 100, "fragment": 300}), frame(stages={"mesh": 200})
        )
        bars = [(float(a["y"]), float(a["height"])) for tag, a in page.tags if tag == "rect"]
        self.assertEqual(bars, [(127.5, 42.5), (0, 127.5), (85, 85)])

    def test_chromium_shows_text_as_text(self):
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        if not chromium:
            self.skipTest("chromium is not on PATH")
        log = self.log(*nasty_records(), time(), source(text=TEXT), line())
        self.report(log, "--diff", self.log(start()), "--html", self.root / "report.html")
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
        flags += " --disable-background-networking --disable-component-update"
        flags += " --no-sandbox" * (os.geteuid() == 0)
        command = [chromium, *flags.split(), f"--user-data-dir={self.root / 'profile'}"]
        command.append((self.root / "report.html").as_uri())
        page = Page(subprocess.run(command, capture_output=True, text=True, timeout=240).stdout)

        self.assertIn(["100.0%", "600 ns", "-", "10", "2", "float a = sin(b);"], page.rows)
        self.assertGreater(page.text.count(ESCAPED), 20)
        self.assertTrue(page.text.replace("\n", "").isprintable())
        tags = {tag for tag, _ in page.tags}
        self.assertLessEqual({"svg", "rect", "details"}, tags)
        self.assertFalse(tags & {"img", "script", "link", "iframe"})
        links = {attributes["href"] for _, attributes in page.tags if "href" in attributes}
        targets = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
        self.assertLessEqual(links, targets)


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
