# SPDX-License-Identifier: MIT
"""Comparing two runs, and the threshold."""

from .logs import ReportTest, error, frame, line, start, time, warning


class Diff(ReportTest):
    def diff(self, old, new, *arguments, status=0):
        text = self.report(self.log(*new), "--diff", self.log(*old), *arguments, status=status)
        return text.partition("Compared with")[2]

    def gate(self, old, new, status):
        self.diff(old, new, "--threshold", "10%", status=status)
        return self.stderr

    def test_slower_faster_same_new_and_gone(self):
        old = [time(shader=digest) for digest in "abcd"]
        new = [time(shader=d, cycles=c) for d, c in zip("abce", (2000, 500, 1040, 70), strict=True)]
        text = self.diff(old, new)
        for row in (
            "slower +100.0% 100 ns 200 ns 1.00 us 2.00 us compute shader a\n",
            "faster -50.0% 100 ns 50.0 ns 1.00 us 500 ns compute shader b\n",
            "same +4.0% 100 ns 104 ns 1.00 us 1.04 us compute shader c\n",
            "gone - 100 ns - 1.00 us - compute shader d\n",
            "new - - 7.00 ns - 70.0 ns compute shader e\n",
        ):
            self.assertIn(row, text)

    def test_an_edited_shader_is_matched_by_name_or_file(self):
        for before, after in (
            ([time(name="blur")], {"name": "blur"}),
            ([time(name="0", file="/old/a.comp")], {"name": "1", "file": "C:\\new\\a.comp"}),
            ([time(), line()], {"file": "a.comp"}),
            ([time(name="blur", specialization={"0": 1})], {"name": "blur"}),
        ):
            new = [time(shader="bb", cycles=500, **after)]
            self.assertRegex(self.diff(before, new), r"faster -50.0% .*, edited\n")
        for other in {"name": "sharpen"}, {"name": "blur", "stage": "mesh"}, {}:
            text = self.diff([time(name="blur")], [time(shader="bb", **other)])
            self.assertIn("\ngone ", text)

    def test_edited_permutations_of_one_file_are_compared_together(self):
        old = [time(shader=digest, file="uber.frag") for digest in "ab"]
        new = [time(shader=digest, file="uber.frag", cycles=1500) for digest in "cde"]
        self.assertRegex(self.diff(old, new), r"slower \+50.0% .* and 2 more of that name, edited")

    def test_the_threshold_is_exact(self):
        self.assertEqual(self.gate([time()], [time(cycles=1100)], 0), "")
        self.assertIn(
            "slower by more than 10%: compute shader aa: +10.1%, from 100 ns to 110 ns",
            self.gate([time()], [time(cycles=1101)], 1),
        )

    def test_a_longer_run_is_not_slower(self):
        self.gate([time()], [time(cycles=5000, invocations=50)], 0)

    def test_a_shader_under_one_percent_cannot_fail(self):
        old = [time(cycles=9900), time(shader="bb", cycles=10)]
        self.gate(old, [time(cycles=9901), time(shader="bb", cycles=99)], 0)
        self.gate(old, [time(cycles=9900), time(shader="bb", cycles=100)], 1)

    def test_more_work_in_a_frame_fails(self):
        new = [frame(stages={"compute": 2000}), time(cycles=2000, invocations=20)]
        self.assertIn("median frame: +100.0%", self.gate([frame(), time()], new, 1))

    def test_times_that_do_not_compare_fail(self):
        for old, new, cause in (
            ([], [error()], "has no records"),
            ([time()], [start()], "only the old run has times in ns"),
            ([time()], [time(unit="clocks")], "only the new run has times in clocks"),
            ([time(with_checks=True)], [time()], "only one run's times include checks"),
            ([time(), line()], [time()], "only one run was timed by line"),
            ([time()], [time(shader="bb")], "no shader in common"),
        ):
            self.assertIn(cause, self.gate(old, new, 1))
            self.assertIn(cause, self.diff(old, new))

    def test_a_finding_is_followed_through_an_edit(self):
        old = [error(source="a[i] = 0;"), error(line=9, spirv_offset=200, source="b[i] = 0;")]
        moved = error(shader="bb", line=20, source="  a[i] = 0;")
        added = error(shader="bb", line=30, spirv_offset=300, source="c[i] = 0;")
        self.assertIn(
            "findings: 1 new, 1 fixed, 1 unchanged\n"
            "new error: buffer-bounds at a.comp:30\n"
            "fixed error: buffer-bounds at a.comp:9\n",
            self.diff(old, [moved, added]),
        )
        self.gate(old, [moved], 0)
        self.gate(old, [moved, warning()], 0)
        self.assertIn("new error: buffer-bounds at a.comp:30", self.gate(old, [moved, added], 1))
        self.gate(old, [moved, {**added, "source": "a[i] = 0;"}], 1)

    def test_a_finding_in_an_unlabelled_opengl_shader_is_followed_by_its_text(self):
        old = [error(file="aa.glsl", source="a[i] = 0;")]
        self.gate(old, [error(shader="bb", file="bb.glsl", source="a[i] = 0;", line=9)], 0)
        self.gate(old, [error(shader="bb", file="bb.glsl", source="b[i] = 0;")], 1)
        self.assertIn(
            "shader compute shader bb\n", self.report(self.log(error(shader="bb", file="bb.glsl")))
        )

    def test_switching_a_check_off_fixes_nothing(self):
        text = self.diff([start(), error()], [start(checks=[])])
        self.assertIn("0 fixed", text)
        self.assertIn("1 old finding not looked for", text)

    def test_a_threshold_needs_an_old_run(self):
        self.report(self.log(time()), "--threshold", "5", status=1)
        self.assertIn("--threshold goes with --diff", self.stderr)
