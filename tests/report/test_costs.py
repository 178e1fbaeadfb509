# SPDX-License-Identifier: MIT
"""Counts, functions, passes, and the profile of a killed program."""

from unittest import mock

from tools.report import room

from .logs import ReportTest, command, counts, frame, line, progress, stack, start, summary, time


class Counts(ReportTest):
    def test_they_are_exact_and_lanes_are_weighted(self):
        first = counts(10**15 + 1, samples=3, loads=4, stores=5, atomics=0, lanes=0.25)
        text = self.report(self.log(first), self.log(counts(10**15, samples=1)))
        self.assertIn("share instructions samples loads stores lanes invocations each shader", text)
        self.assertIn("100.0% 2,000,000,000,000,001 4 4 5 40% 20 ", text)

    def test_they_rank_the_rows_unless_lines_are_timed(self):
        shaders = counts(300, cycles=100), counts(100, shader="bb", cycles=900)
        self.assertRegex(self.report(self.log(*shaders)), "shader\n75.0% 100 ns 300 .* aa\n")
        self.assertRegex(self.report(self.log(*shaders, line())), "shader\n90.0% 900 ns .* bb\n")

    def test_a_line_that_never_ran_is_not_hot(self):
        text = self.report(self.log(time(), line(), line(line=3, cycles=0, hits=0)))
        self.assertNotIn("a.comp:3", text)


class Functions(ReportTest):
    def test_self_and_total_through_calls_and_over_shaders(self):
        text = self.report(
            self.log(
                time(cycles=700),
                time(shader="bb", cycles=300),
                stack("main:9", 50),
                stack("main:7 shadow(vf3;:4", 100),
                stack("main:7 shadow(vf3;:5 tap:2", 400),
                stack("main:8 tap:2", 150),
                stack("main:3 shadow(f1;:6 shadow(vf3;:4", 300, shader="bb"),
            )
        )
        self.assertIn(
            "share total self function\n"
            "80.0% 800 ns 400 ns shadow of a.comp in 2 shaders\n"
            "55.0% 550 ns 550 ns tap in compute shader aa\n"
            "5.0% 700 ns 50.0 ns main in compute shader aa, itself\n",
            text,
        )

    def test_without_stacks_lines_name_their_functions(self):
        lines = line(function="tap"), line(line=3, function="tap", cycles=100)
        self.assertIn("70.0% 700 ns 700 ns tap in compute", self.report(self.log(time(), *lines)))
        self.assertNotIn("function", self.report(self.log(time(), line(function="main"), line())))

    def test_counts_by_function(self):
        calls = [
            stack(path, None, instructions=count, samples=count // 10, lanes=1)
            for path, count in (("main:1 shade:2", 300), ("main:1 shade:2 tap:3", 600))
        ]
        text = self.report(self.log(counts(samples=90), *calls))
        self.assertIn("total self samples lanes function\n90.0% 900 300 90 100% shade in", text)


class Passes(ReportTest):
    def records(self):
        def draw(labels, pipeline, cycles):
            fields = {"command": "vkCmdDraw", "pipeline": pipeline, "pass": "64x64 d32"}
            return command(labels=labels, cycles=cycles, draws=2, **fields)

        shadows = ["scene", "shadows"]
        return draw(shadows, "tree", 500), draw(shadows, "rock", 100), command(cycles=400)

    def test_a_program_that_never_presents_has_labels_passes_and_commands(self):
        text = self.report(self.log(*self.records()))
        for table in (
            "label\n60.0% 600 ns scene\n60.0% 600 ns shadows\n40.0% 400 ns (no label)\n",
            "render pass\n60.0% 600 ns 4 scene > shadows > 64x64 d32\n\n",
            "command\n50.0% 500 ns 2 vkCmdDraw with tree, in scene > shadows\n"
            "40.0% 400 ns 1 vkCmdDispatch\n",
        ):
            self.assertIn(table, text)

    def test_frames_add_labels_only_to_a_log_without_passes(self):
        labelled = frame(labels={"scene > shadows": 600})
        both = self.log(labelled, *self.records())
        self.assertIn("60.0% 600 ns 600 ns shadows\n", self.report(both))
        self.assertIn("60.0% 1.20 us 600 ns shadows\n", self.report(both, self.log(labelled)))


class Killed(ReportTest):
    DELTAS = (
        counts(100, cycles=1000, lanes=0.25),
        line(unit="ns"),
        stack("main:1 tap:2", 600),
        command(),
    )

    def profile(self, *records):
        return self.report(self.log(*records)).partition("Shader time")[2]

    def test_progress_adds_up_to_the_same_profile(self):
        deltas = [*self.DELTAS, *self.DELTAS, counts(100, cycles=500)]
        killed = self.profile(start(run="1"), frame(), *map(progress, deltas))
        self.assertEqual(killed, self.profile(frame(), *deltas))
        self.assertIn("100.0% 2.50 us 300 33% 30 ", killed)

    def test_a_summary_discards_the_progress_of_its_run_alone(self):
        ended = [start(run="1"), *map(progress, self.DELTAS), *self.DELTAS]
        killed = [start(run="2"), *(progress(delta, run="2") for delta in self.DELTAS)]
        self.assertEqual(self.profile(*ended, summary(run="1")), self.profile(*self.DELTAS))
        self.assertEqual(
            self.profile(*ended, *killed, summary(run="1")), self.profile(*self.DELTAS * 2)
        )

    def test_a_kill_between_the_last_records_and_the_summary_counts_nothing_twice(self):
        records = start(run="1"), *map(progress, self.DELTAS), {**self.DELTAS[0], "run": "1"}
        self.assertEqual(self.profile(*records), self.profile(*self.DELTAS))

    def test_discarded_progress_frees_its_room(self):
        runs = [r for n in range(9) for r in (progress(time(), run=n), summary(run=n))]
        with mock.patch.object(room, "_text_bytes", return_value=10 << 20):
            self.assertNotIn("filled", self.report(self.log(*runs)))
            self.assertIn("progress records filled", self.report(self.log(*runs[::2])))
