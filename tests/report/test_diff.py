# SPDX-License-Identifier: MIT
"""Comparing two runs, and the threshold."""

from .logs import ReportTest, counts, error, frame, line, start, summary, time, warning


class Diff(ReportTest):
    def diff(self, old, new, *arguments, status=0):
        text = self.report(self.log(*new), "--diff", self.log(*old), *arguments, status=status)
        return text.partition("Compared with")[2]

    def gate(self, old, new, status, threshold="10%"):
        self.diff(old, new, "--threshold", threshold, status=status)
        return self.stderr

    def test_slower_faster_same_new_and_gone(self):
        old = [time(shader=digest, name=digest) for digest in "abcd"]
        times = {"a": 2000, "b": 500, "c": 1040, "e": 70}
        new = [time(shader=digest, cycles=cycles) for digest, cycles in times.items()]
        text = self.diff(old, new)
        for row in (
            "same -9.8% 10% - - 4.00 us 3.61 us all shaders\n",
            "slower +100.0% 10% 100 ns 200 ns 1.00 us 2.00 us compute shader a\n",
            "faster -50.0% 10% 100 ns 50.0 ns 1.00 us 500 ns compute shader b\n",
            "same +4.0% 10% 100 ns 104 ns 1.00 us 1.04 us compute shader c\n",
            "gone - - 100 ns - 1.00 us - compute shader d (d)\n",
            "new - - - 7.00 ns - 70.0 ns compute shader e\n",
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
        new = [time(shader=digest, file="uber.frag", cycles=1500) for digest in "cd"]
        self.assertRegex(self.diff(old, new), r"slower \+50.0% .* and 1 more of that name, edited")

    def test_the_threshold_is_exact(self):
        self.assertEqual(self.gate([time()], [time(cycles=1100)], 0), "")
        self.assertIn(
            "slower by over 10%: compute shader aa: +10.1%, from",
            self.gate([time()], [time(cycles=1101)], 1),
        )

    def test_an_edited_shader_without_a_name_fails(self):
        for file in None, "{}.glsl":
            old, new = (
                [
                    time(shader="big", cycles=20_000),
                    time(shader=edited, file=file and file.format(edited), cycles=cycles),
                    time(shader=f"{edited}2", invocations=7, cycles=7000 - cycles),
                ]
                for edited, cycles in (("aa", 1000), ("bb", 6000))
            )
            self.assertIn("compute shader bb, edited: +500.0%", self.gate(old, new, 1))

    def test_shaders_that_only_share_a_label_are_told_apart(self):
        def shader(digest, cycles, invocations):
            fields = {"name": "scene", "named_by": "labels"}
            return time(shader=digest, cycles=cycles, invocations=invocations, **fields)

        old = [shader("a", 1000, 10), shader("b", 9000, 20)]
        new = [shader("c", 2000, 10), shader("d", 8000, 20)]
        self.assertIn("compute shader c (scene), edited: +100.0%", self.gate(old, new, 1))

    def test_unnamed_shaders_that_also_run_more_often_compare_as_a_group(self):
        new = [time(shader=digest, invocations=30, cycles=3000) for digest in "bc"]
        self.assertIn("and 1 more without a name, edited: +500.0%", self.gate([time()], new, 1))

    def test_more_dispatches_or_a_new_shader_fail(self):
        more = self.gate([time()], [time(cycles=5000, invocations=50)], 1)
        self.assertIn("compute shader aa: +400.0%, from 1.00 us to 5.00 us in all", more)
        added = self.gate([time()], [time(), time(shader="bb", name="fog")], 1)
        self.assertIn("all shaders: +100.0%", added)

    def frames(self, count, cycles, invocations=10):
        total = time(cycles=count * cycles, invocations=count * invocations)
        return [frame(stages={"compute": cycles})] * count + [total]

    def test_more_frames_are_not_slower_but_more_work_in_each_is(self):
        self.gate(self.frames(2, 1000), self.frames(10, 1000), 0)
        self.assertIn("the runs have 2 and 10 frames", self.stdout)
        failures = self.gate(self.frames(10, 1000), self.frames(2, 5000, invocations=50), 1)
        self.assertIn("median frame: +400.0%", failures)
        failures = self.gate(self.frames(2, 1000), self.frames(4, 5000, invocations=50), 1)
        self.assertIn("all shaders: +400.0%, from 2.00 us to 20.0 us in 2 and 4 frames", failures)

    def test_start_up_is_not_spread_over_fewer_frames(self):
        def run(frames, work=100):
            each = counts(frames * work, invocations=frames * work, shader="bb")
            return [*[frame(stages={"compute": work})] * frames, counts(10**6), each]

        for old, new in (run(10), run(7)), (run(7), run(10)):
            self.gate(old, new, 0, threshold="1")
            self.assertNotRegex(self.stdout, r"(more|less) +[-+]")
        self.gate(run(10), run(2, work=500), 1, threshold="1")

    def test_fewer_and_costlier_invocations_in_the_same_frames_are_a_gain(self):
        self.gate(self.frames(3, 1000), self.frames(3, 500, invocations=1), 0)

    def test_killed_runs_without_frames_compare_by_invocation(self):
        self.gate([start(), time()], [start(), time(cycles=5000, invocations=50)], 0)
        self.gate([start(), time()], [start(), time(cycles=500, invocations=1)], 1)
        whole = start(), summary(shaders=1)
        self.gate([*whole, time()], [*whole, time(cycles=5000, invocations=50)], 1)

    def test_noise_neither_fails_nor_is_called_slower(self):
        old = [time(cycles=9990), time(shader="bb", cycles=10)]
        self.gate(old, [time(cycles=10_500), time(shader="bb", cycles=110)], 0, threshold="1")
        self.assertNotIn("slower", self.stdout)
        self.assertIn("3 times grew by over 1%, but within the noise", self.stdout)
        self.gate(old, [time(cycles=9990), time(shader="bb", cycles=111)], 1)

    def test_counts_compare_instead_of_time_and_have_no_noise(self):
        old = [counts(10**6, cycles=1000), counts(100, shader="bb", cycles=5)]
        for instructions, status in (100, 0), (101, 0), (102, 1):
            new = [counts(10**6, cycles=9000), counts(instructions, shader="bb", cycles=5)]
            failures = self.gate(old, new, status, threshold="1")
        self.assertIn("more instructions by over 1%: compute shader bb: +2.0%", failures)
        self.assertIn("more +0.0002% ", self.diff(old, new))
        self.gate(old, old, 0, threshold="0")

    def test_each_count_is_compared(self):
        for name in "samples", "loads", "stores", "atomics":
            for before, change in (100, "+50.0%"), (0, "from none"):
                failures = self.gate([counts(**{name: before})], [counts(**{name: 150})], 1)
                self.assertIn(f"more {name} by over 10%: compute shader aa: {change}", failures)
            self.gate([counts(**{name: 150})], [counts(**{name: 100})], 0)

    def test_times_that_do_not_compare_fail(self):
        for old, new, cause in (
            ([], [error()], "has no records"),
            ([time()], [start()], "only the old run has a profile in ns"),
            ([time()], [time(unit="clocks")], "only the new run has a profile in clocks"),
            ([time(with_checks=True)], [time()], "only one run's figures include checks"),
            ([time(), line()], [time()], "only one run was timed by line"),
            ([time()], [counts()], "only one run has counts"),
            ([start(), time()], [start(), time(shader="bb", name="b")], "no shader in common"),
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
