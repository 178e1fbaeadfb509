# SPDX-License-Identifier: MIT
"""The page: what it holds, and what it does in a browser."""

import base64
import json
import os
import re
import shutil
import struct
import subprocess
import zlib
from html.parser import HTMLParser

from .logs import (
    ESCAPED,
    ReportTest,
    counts,
    error,
    frame,
    heat,
    line,
    nasty_records,
    source,
    stack,
    start,
    time,
)

TEXT = "#version 450\nfloat a = sin(b);\n/* one\n   two */\nreturn;\n"
MODULE = """OpCapability Shader
OpMemoryModel Logical GLSL450
%int = OpTypeInt 32 1
%seven = OpConstant %int 7
"""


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

    def test_lines_have_their_counts_and_unrun_ones_are_marked(self):
        ran = line(cycles=None, instructions=40, loads=20, lanes=0.5)
        unrun = line(line=5, cycles=None, hits=0, instructions=0)
        page = self.page(counts(40, loads=20, sources={"a.comp": TEXT}), ran, unrun)
        self.assertIn(["100.0%", "40", "20", "50%", "10", "2", "float a = sin(b);"], page.rows)
        self.assertRegex(self.html, 'class="unrun">.*return')
        self.assertEqual(self.html.count('class="unrun"'), 1)

    def test_a_saved_module_is_shown_with_its_findings_and_times(self):
        if not shutil.which("spirv-as"):
            self.skipTest("spirv-as is not on PATH")
        subprocess.run(["spirv-as", "-o", self.root / "aa.spv", self.file(MODULE)], check=True)
        bare = {"file": None, "line": None}
        records = line(**bare, spirv_offset=40), error(**bare, spirv_offset=56)
        page = self.page(*records, arguments=["--source", self.root])
        self.assertIn(["100.0%", "600", "-", "10", "0x28", "%int = OpTypeInt 32 1"], page.rows)
        self.assertIn(["", "0x38", "%int_7 = OpConstant %int 7  buffer-bounds"], page.rows)

        self.assertIn("run with MESA_GPU_AV_SAVE=DIR", self.page(*records).text)
        (self.root / "aa.spv").write_text("damaged")
        page = self.page(records[1], arguments=["--source", self.root])
        self.assertIn("which spirv-dis cannot read", page.text)

    def test_boxes_of_the_flame_graph_are_as_wide_as_their_totals(self):
        page = self.page(*CALLS)
        boxes = [(a["title"].split(":")[0], a["style"]) for t, a in page.tags if t == "button"]
        self.assertEqual(
            [(name, *map(float, re.findall(r"[\d.]+", style))) for name, style in boxes],
            [
                ("all shaders", 0, 0, 1),
                ("compute shader aa", 1, 0, 0.8),
                ("main", 2, 0, 0.8),
                ("shade", 3, 0, 0.5),
                ("noise", 4, 0, 0.25),
                ("fog", 3, 0.5, 0.2),
                ("compute shader bb", 1, 0.8, 0.2),
            ],
        )

    def pictures(self, *records):
        """Return the rows of palette indices of each picture."""
        pictures = []
        for source_text in [a["src"] for tag, a in self.page(*records).tags if tag == "img"]:
            png = base64.b64decode(source_text.partition(",")[2])
            width = struct.unpack_from(">I", png, 16)[0] + 1
            pixels = zlib.decompressobj().decompress(png.partition(b"IDAT")[2])
            pictures.append([list(pixels[n + 1 : n + width]) for n in range(0, len(pixels), width)])
        return pictures

    def test_a_heat_map_has_its_pixels_and_a_scale(self):
        cost, overdraw = self.pictures(heat(3, 2, [0, 1, 32, 64, 160, 0], [0, 1, 1, 2, 3, 0]))
        self.assertEqual(cost, [[0, 2, 51], [102, 255, 0]])
        self.assertEqual(overdraw, [[0, 85, 85], [170, 255, 0]])
        self.assertIn("<span>0</span><span>5.00 ns</span><span>10.0 ns</span>", self.html)
        self.assertIn("<span>0</span><span>1</span><span>2</span><span>3</span><", self.html)
        self.assertIn("16.1 ns, mean overdraw 1.17, 3 \u00d7 2 pixels", self.html)

    def test_a_large_heat_map_is_shrunk_and_one_outlier_does_not_set_its_scale(self):
        cost, overdraw = self.pictures(heat(1600, 2, [10**6] + [16] * 3199, [1] * 3199 + [2]))
        self.assertEqual(cost, [[255] * 800])
        self.assertEqual(overdraw, [[85] * 799 + [170]])
        self.assertIn("<span>1.00 ns or more</span>", self.html)

    def test_a_damaged_heat_map_is_named_and_the_others_are_shown(self):
        good = heat(1, 1, [1], [1])
        for damage in (
            {"cost": "?"},
            {"cost": "AAAA"},
            {"width": 2},
            {"width": 0},
            {"height": 2**40},
        ):
            self.assertEqual(len(self.pictures(good, {**good, **damage})), 2)
            self.assertIn(":2: skipped a heat map whose planes", self.stderr)


CALLS = (
    time(cycles=800),
    time(shader="bb", cycles=200, invocations=900),
    stack("main:9", 100),
    stack("main:8 fog:1", 200),
    stack("main:7 shade:4", 250),
    stack("main:7 shade:5 noise:2", 250),
)


class Browser(ReportTest):
    def dom(self, html):
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        if not chromium:
            self.skipTest("chromium is not on PATH")
        (self.root / "page.html").write_text(html, encoding="utf-8")
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
        flags += " --disable-background-networking --disable-component-update"
        flags += " --no-sandbox" * (os.geteuid() == 0)
        command = [chromium, *flags.split(), f"--user-data-dir={self.root / 'profile'}"]
        command.append((self.root / "page.html").as_uri())
        return Page(subprocess.run(command, capture_output=True, text=True, timeout=240).stdout)

    def test_text_stays_text(self):
        log = self.log(*nasty_records(), time(), source(text=TEXT), line())
        page = self.dom(self.written("--html", log, "--diff", self.log(start())))

        self.assertIn(["100.0%", "600 ns", "-", "10", "2", "float a = sin(b);"], page.rows)
        self.assertGreater(page.text.count(ESCAPED), 20)
        self.assertTrue(page.text.replace("\n", "").isprintable())
        tags = [tag for tag, _ in page.tags]
        # A menu shows that the page's policy let its script run.
        self.assertLessEqual({"svg", "rect", "details", "select"}, set(tags))
        self.assertEqual([tags.count(tag) for tag in ("script", "link", "iframe")], [1, 0, 0])
        self.assertEqual({a["src"][:14] for _, a in page.tags if "src" in a}, {"data:image/png"})
        links = {attributes["href"] for _, attributes in page.tags if "href" in attributes}
        targets = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
        self.assertLessEqual(links, targets)

    def test_it_sorts_searches_zooms_and_stays_short(self):
        many = [
            make(shader=f"{n:04}", name=f"material {n}", cycles=0)
            for n in range(200)
            for make in (time, line)
        ]
        html = self.written("--html", self.log(*CALLS, *many))
        html = html.replace("script-src ", "script-src 'nonce-test' ")
        page = self.dom(html.replace("</body>", f"<script nonce=test>{STEPS}</script></body>"))
        seen = json.loads(page.text.rpartition("SEEN")[2])
        self.assertLess(seen.pop("height"), 3000)
        self.assertEqual(
            seen,
            {
                "most": "compute shader bb",
                "least": "compute shader aa",
                "found": ["compute shader 0123 (material 123)"],
                "listing": ["compute shader 0077 (material 77)"],
                "zoomed": {
                    "all shaders": 1,
                    "aa (compute)": 1,
                    "main": 1,
                    "shade": 1,
                    "noise": 0.5,
                },
            },
        )


STEPS = """
const seen = { height: document.body.scrollHeight };
const shown = (selector, root) => all(selector, root).filter((node) => node.offsetParent);
const table = all(".rows").find((rows) => rows.querySelector("th").textContent === "shader");
const names = () => shown("tbody .subject", table).map((cell) => cell.textContent.trim());
const header = (name) => all("th", table).find((th) => th.textContent === name);

header("invocations").click();
seen.most = names()[0];
header("invocations").click();
seen.least = names()[0];

all("a", table).find((link) => link.textContent.includes("0077")).click();
seen.listing = shown(".listing").map((listing) => listing.querySelector("b").textContent);

all(".flame button").find((box) => box.textContent === "shade").click();
const share = (box) => Math.round((100 * box.offsetWidth) / box.parentNode.offsetWidth) / 100;
const boxes = shown(".flame button");
seen.zoomed = Object.fromEntries(boxes.map((box) => [box.textContent, share(box)]));

field.value = "MATERIAL 123";
field.dispatchEvent(new Event("input"));
seen.found = names();
document.body.append("SEEN" + JSON.stringify(seen));
"""
