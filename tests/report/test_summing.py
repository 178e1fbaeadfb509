# SPDX-License-Identifier: MIT
"""The figures of the text report."""

import random

from tools.report.run import Run

from .logs import ReportTest, error, frame, line, start, summary, time, warning


class Findings(ReportTest):
    def test_a_site_is_merged_over_commands_and_processes(self):
        first = self.log(error(count=3, vuid="draw"), error(count=4, vuid="draw indexed"))
        second = self.log(error(), error(spirv_offset=104), error(shader="bb"))
        text = self.report(first, second, first)
        self.assertIn("Findings: 5 errors at 3 sites\n", text)
        self.assertIn("seen 4 times at 2 sites, with 9 failures\n", text)

    def test_sites_without_a_position_differ_by_what_they_access(self):
        bare = {"file": None, "line": None, "spirv_offset": None}
        log = self.log(*(error(**bare, binding=binding) for binding in (0, 1, 1)))
        self.assertIn("3 errors at 2 sites", self.report(log))

    def count(self, *records):
        return self.report(self.log(*records)).count("\nerror: ")

    def test_the_sites_of_a_line_and_a_buffer_are_one_finding(self):
        copy = [error(binding=1, spirv_offset=100 * n, message=f"offset {n}") for n in (1, 5, 9)]
        self.assertEqual(self.count(*copy), 1)
        self.assertIn("  also        SPIR-V offset 0x000001f4: offset 5\n", self.stdout)
        self.assertIn("              SPIR-V offset 0x00000384: offset 9\n", self.stdout)
        for other in {"binding": 2}, {"line": 8}, {"check": "array-bounds"}, {"shader": "bb"}:
            self.assertEqual(self.count(copy[0], {**copy[1], **other}), 2, other)

    def test_shaders_that_share_a_line_share_its_finding(self):
        first = error(source="a[i] = 0;")
        self.assertEqual(self.count(first, {**first, "shader": "bb"}), 1)
        self.assertEqual(self.count(first, {**first, "shader": "bb", "source": "b[i] = 0;"}), 2)

    def test_two_operations_on_a_line_are_two_findings(self):
        first = error(message="pow of -1.5")
        self.assertEqual(self.count(first, error(spirv_offset=8, message="pow of -22.0")), 1)
        self.assertEqual(self.count(first, error(spirv_offset=8, message="sqrt of -1.5")), 2)

    def test_without_lines_neighbouring_accesses_are_one_finding(self):
        def loads(*offsets):
            return [error(file=None, line=None, binding=0, spirv_offset=at) for at in offsets]

        self.assertEqual(self.count(*loads(356, 100, 228, 484)), 1)
        self.assertEqual(self.count(*loads(100, 228, 357)), 2)

    def test_calls_are_listed(self):
        stack = [{"function": "shade", "file": "a.comp", "line": 7}, {"function": "main"}]
        text = self.report(self.log(error(stack=stack, backtrace=["draw+0x10", "_start"])))
        self.assertIn("\nstack shade at a.comp:7\nmain\n", text)
        self.assertIn("\nbacktrace draw+0x10\n_start\n", text)

    def test_errors_come_first_and_contractions_by_their_ulps(self):
        def contraction(name, offset, ulps):
            return warning(check="contraction", message=name, spirv_offset=offset, ulps=ulps)

        text = self.report(
            self.log(
                contraction("early", 1, 2),
                contraction("middle", 2, 30),
                contraction("worst", 1, 4000),
                warning(message="nan"),
                error(message="error"),
            )
        )
        headlines = [row for row in text.splitlines() if row.startswith(("error:", "warning:"))]
        self.assertEqual(
            [row.split()[-1] for row in headlines], ["error", "nan", "worst", "middle"]
        )
        self.assertIn("difference 4,000 ulps", text)

    def test_a_race_names_its_other_access(self):
        other = {"file": "b.glsl", "line": 3, "invocation": [1, 0, 0], "access": "store"}
        text = self.report(self.log(error(other=other)))
        self.assertIn("other store at b.glsl:3 by invocation (1, 0, 0)\n", text)

    def test_what_the_driver_left_out_is_said(self):
        totals = summary(errors=5, suppressed=2, dropped=3, skipped=1)
        text = self.report(self.log(start(), start(), error(), totals))
        for note in (
            "no summary for 1 of 2 devices",
            "counted 4 more errors",
            "2 findings suppressed",
            "3 records dropped",
            "1 shader left uninstrumented",
        ):
            self.assertIn(note, text)
        self.assertNotIn("note:", self.report(self.log(start(), error(), summary(errors=1))))


class Times(ReportTest):
    def test_shaders_are_merged_over_processes_but_not_over_constants(self):
        fragment = time(stage="fragment", shader="bb", file="dir/b.frag", cycles=5000)
        text = self.report(
            self.log(time(name="blur"), fragment),
            self.log(time(cycles=2000), time(cycles=2000, specialization={"0": 4})),
        )
        self.assertIn("50.0% 5.00 us 30 167 ns compute\n", text)
        self.assertIn(
            "50.0% 5.00 us 10 500 ns fragment shader bb (b.frag)\n"
            "30.0% 3.00 us 20 150 ns compute shader aa (blur)\n"
            "20.0% 2.00 us 10 200 ns compute shader aa, constants 0=4\n",
            text,
        )

    def test_only_the_constants_that_differ_are_shown(self):
        log = self.log(*(time(specialization={"10": 1, "2": 7, "9": n}) for n in (3, 0x3F800000)))
        text = self.report(log)
        self.assertIn("shader aa, constants 9=3\n", text)
        self.assertIn("shader aa, constants 9=0x3f800000\n", text)

    def test_units_are_never_added(self):
        text = self.report(
            self.log(line(), time()), self.log(time(unit="clocks", cycles=4000), line(cycles=3000))
        )
        in_ns, in_clocks = text.split("Shader time, in clocks\n")
        self.assertIn("100.0% 1.00 us 10 100 ns compute\n", in_ns)
        self.assertIn("60.0% 600 ns - 10 a.comp:2", in_ns)
        self.assertIn("100.0% 4.00 k 10 400 compute\n", in_clocks)
        self.assertIn("75.0% 3.00 k - 10 a.comp:2", in_clocks)

    def test_included_checks_are_named(self):
        with_checks, without = self.log(time(with_checks=True)), self.log(time(with_checks=False))
        self.assertIn("checks included (", self.report(with_checks))
        self.assertIn("checks included in some", self.report(with_checks, without))
        self.assertNotIn("checks included", self.report(without))

    def test_lines_are_ranked_with_their_text_or_offset(self):
        hot = line(line=5, cycles=300, uncertainty=10, source="  x = sin(x);", unit="ns")
        stripped = line(shader="bb", file=None, line=None, spirv_offset=64, cycles=250, unit="ns")
        text = self.report(self.log(time(), line(cycles=100), hot, stripped, hot), "--top", "2")
        self.assertIn(
            "60.0% 600 ns 20.0 ns 20 a.comp:5 (compute aa) x = sin(x);\n"
            "25.0% 250 ns - 10 SPIR-V offset 0x00000040 of compute shader bb\n"
            "and 1 more",
            text,
        )

    def test_lines_that_are_mostly_uncertain_are_called_rough(self):
        self.assertNotIn("rough", self.report(self.log(time(), line(uncertainty=500))))
        self.assertIn("rough", self.report(self.log(time(), line(uncertainty=501))))

    def test_frames_count_only_where_a_killed_program_left_no_times(self):
        whole, killed = self.log(frame(), frame(), time(cycles=2000)), self.log(frame())
        text = self.report(whole)
        self.assertIn("100.0% 2.00 us 10 200 ns compute\n", text)
        self.assertNotIn("only from frames", text)
        text = self.report(whole, killed)
        self.assertIn("100.0% 3.00 us - - compute\n", text)
        self.assertIn("1.00 us is known only from frames", text)

    def test_a_label_includes_those_inside_it(self):
        labels = {"scene": 100, "scene > sky": 200, "scene > trees > leaves": 300, "hud": 250}
        self.report(self.log(frame(labels=labels), frame(labels=labels)))
        self.assertIn(
            "  60.0%  1.20 us   600 ns  scene\n"
            "  30.0%   600 ns   300 ns    trees\n"
            "  30.0%   600 ns   300 ns      leaves\n"
            "  20.0%   400 ns   200 ns    sky\n"
            "  25.0%   500 ns   250 ns  hud\n"
            "  15.0%   300 ns   150 ns  (no label)\n",
            self.stdout,
        )

    def test_percentiles_and_the_slowest_frames(self):
        frames = [frame(frame=n, stages={"mesh": n}, wall_ns=n * 1000) for n in range(1, 101)]
        random.Random(1).shuffle(frames)
        text = self.report(self.log(*frames))
        self.assertIn("50.0 ns 95.0 ns 99.0 ns 100 ns shader time\n", text)
        self.assertIn("50.0 us 95.0 us 99.0 us 100 us wall-clock time\n", text)
        self.assertIn("100 ns frame 100, led by mesh\n99.0 ns frame 99, led by mesh\n", text)

    def test_a_long_chart_keeps_each_spike(self):
        rng = random.Random(1)
        for count in 1, 360, 361, 721, 2000:
            times = [rng.randrange(10**6) for _ in range(count)]
            log = self.log(*(frame(frame=n, stages={"mesh": t}) for n, t in enumerate(times)))
            bars = Run([log]).profiles["ns"].frames.series[log].bars
            self.assertLessEqual(len(bars), 360)
            covered = [n for bar in bars for n in range(bar.first, bar.last + 1)]
            self.assertEqual(covered, list(range(count)))
            for bar in bars:
                self.assertEqual(times[bar.slowest], max(times[bar.first : bar.last + 1]))
