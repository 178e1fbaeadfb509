# SPDX-License-Identifier: MIT
"""./gpu-av regress on fake_deqp.py, whose cases are named for what they do when off and on."""

import shutil
import signal
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

from fixtures import script, write
from regress_fixture import RegressCase

FINE = "Pass.Pass"


class DeqpCase(RegressCase):
    def cases(self, *actions):
        self.cts = self.root / "cts"
        fake = Path(__file__).with_name("fake_deqp.py")
        if not self.cts.exists():
            script(self.cts / "deqp-vk", f'exec "{sys.executable}" -IS "{fake}" "$@"')
        names = [f"dEQP-VK.c{number:02}.{action}" for number, action in enumerate(actions)]
        write(self.cts / "cases", "\n".join(names))
        return names

    def begin(self, *arguments, **env):
        common = ["--binary", "cts/deqp-vk", "--jobs", 1, "--output", self.out]
        return self.start("deqp", *common, *arguments, **env)

    def regress(self, status, *arguments, **env):
        return self.finish(self.begin(*arguments, **env), status)

    def ran(self):
        """Return the runs of cases since the last call."""
        runs = (self.cts / "ran").read_text().split()
        (self.cts / "ran").unlink()
        return runs

    def expect(self, status, table, *arguments):
        """Run cases that are given as (actions, kind, status in results.csv)."""
        names = self.cases(*(row[0] for row in table))
        output = self.regress(status, *arguments)
        verdicts, csv = self.verdicts(), self.csv()
        self.assertEqual([(n.split(".", 2)[2], verdicts[n]["kind"], csv[n]) for n in names], table)
        return names, output


class Verdicts(DeqpCase):
    def test_what_fails_both_ways_is_no_regression_and_runs_once(self):
        names, output = self.expect(
            0,
            [
                (FINE, "same", "Pass"),
                ("Fail.Fail", "same", "ExpectedFail"),
                ("segv.segv", "same", "ExpectedFail"),
                ("ResourceError.ResourceError", "same", "ExpectedFail"),
                ("NotSupported.NotSupported", "same", "Skip"),
                ("QualityWarning.QualityWarning", "same", "Warn"),
            ],
        )
        self.assertEqual(self.ran(), [f"{side}:{n}" for side in ("off", "on") for n in names])
        self.assertIn("6 of 6 tests, 0:00:00 left", output)
        self.assertIn("6 tests: 0 regressed, 0 changed, 0 flaky, 0 with errors", output)
        self.assertEqual((self.out / "failures.csv").read_text(), "")

    def test_a_crash_costs_only_its_own_case(self):
        names, output = self.expect(
            1,
            [
                (FINE, "same", "Pass"),
                ("Pass.segv", "regressed", "Crash"),
                ("Pass.die", "regressed", "Crash"),
                ("Pass.DeviceLost", "regressed", "Crash"),
                (FINE, "same", "Pass"),
            ],
        )
        self.assertIn(f"regressed:\n  {names[1]}\n    Pass when off, Crash when on\n", output)
        self.assertEqual((self.out / "recheck.txt").read_text().split(), names[1:4])
        failures = (self.out / "failures.csv").read_text().split()
        self.assertEqual(failures, [f"{name},Crash" for name in names[1:4]])
        (log,) = (self.out / "logs").glob("*.die-*")
        self.assertIn("out of luck", log.read_text())
        self.assertIn('<Result StatusCode="Pass"/>', log.read_text())

        suite = ET.parse(self.out / "junit.xml").find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("5", "3"))
        self.assertEqual([case.get("name") for case in suite.findall("*[failure]")], names[1:4])

    def test_a_hang_costs_only_its_own_case(self):
        table = [("Pass.hang", "regressed", "Timeout"), (FINE, "same", "Pass")]
        self.expect(1, table, "--timeout", 2, "--reruns", 1)

    def test_the_timeout_is_for_a_case_and_not_the_batch(self):
        self.expect(0, [("Pass.slow", "same", "Pass")] * 6, "--timeout", 2)

    def test_a_crash_after_the_last_case_counts(self):
        self.expect(1, [("Pass.exitcrash", "regressed", "Crash")])

    def test_a_driver_that_only_starts_when_off_regresses(self):
        self.cases()
        write(self.cts / "no-device-on", "")
        self.expect(1, [(FINE, "regressed", "Crash")] * 2)

    def test_a_flake_either_way_is_named_and_passes(self):
        table = [("Pass.once", "flaky", "Flake"), ("once.Pass", "flaky", "Flake")]
        names, output = self.expect(0, table)
        self.assertIn(f"flaky:\n  {names[0]}\n    Pass when off, Fail when on\n", output)

    def test_each_way_of_getting_worse_regresses(self):
        self.expect(
            1,
            [
                ("Pass.NotSupported", "regressed", "Fail"),
                ("Pass.QualityWarning", "regressed", "Fail"),
                ("NotSupported.Fail", "regressed", "Fail"),
                ("Fail.segv", "regressed", "Crash"),
                ("Pass.varies", "regressed", "Fail"),
            ],
        )

    def test_getting_better_is_listed_and_passes(self):
        self.expect(0, [("Fail.Pass", "changed", "Pass"), ("NotSupported.Pass", "changed", "Pass")])

    def test_a_failure_that_needs_an_earlier_case_is_no_flake(self):
        table = [("Pass.damages", "same", "Pass"), ("Pass.trips", "regressed", "Fail")]
        self.assertIn("only with the rest of its batch", self.expect(1, table)[1])

    def test_on_first_spares_what_passes(self):
        table = [(FINE, "same", "Pass"), ("Fail.Fail", "same", "ExpectedFail")]
        names, _ = self.expect(1, [*table, ("Pass.Fail", "regressed", "Fail")], "--on-first")
        self.assertEqual({r[4:] for r in self.ran() if r.startswith("off:")}, set(names[1:]))


class Findings(DeqpCase):
    def shaders_with_errors(self):
        return {n: [e["shader"] for e in errors] for n, errors in self.findings("errors").items()}

    def test_errors_go_to_their_cases_however_late(self):
        names = self.cases(FINE, "Pass.error", FINE, "Pass.error", "Pass.lateerror", *[FINE] * 5)
        output = self.regress(0)
        expected = {names[1]: ["a1"], names[3]: ["a1"], names[4]: ["b2"]}
        self.assertEqual(self.shaders_with_errors(), expected)
        self.assertIn("10 shaders instrumented", output)

        text = "buffer-bounds: load at <4> \\x1b[31m (compute shader b2)"
        self.assertIn(f"  {names[4]}\n    {text}\n", output)
        case = ET.parse(self.out / "junit.xml").find(f"*/testcase[@name='{names[4]}']")
        self.assertEqual(case.findtext("system-out"), text)

    def test_an_error_that_needs_an_earlier_case_is_kept(self):
        names = self.cases("Pass.setup", "Pass.erroraftersetup", FINE)
        self.assertIn("did not recur", self.regress(0))
        self.assertEqual(self.shaders_with_errors(), {names[1]: ["a1"]})

    def test_each_case_of_a_skipped_shader_is_named(self):
        names = self.cases("Pass.skips", FINE, "Pass.skips")
        self.assertIn("2 with skipped shaders", self.regress(0))
        message = ["compute shader c3 is not instrumented: no free slot"]
        self.assertEqual(self.findings("skipped"), {names[0]: message, names[2]: message})

    def test_findings_fail_a_run_on_request(self):
        for action, status in ((FINE, 0), ("Pass.error", 1), ("Pass.skips", 1)):
            self.cases(action)
            output = self.regress(status, "--fail-on-findings")
            self.assertEqual("errors or skipped shaders: 1" in output, bool(status))

    def test_a_run_that_instruments_nothing_fails(self):
        self.cases(FINE)
        self.assertIn("no shader was instrumented", self.regress(1, "--words", "0"))
        self.assertEqual(len(ET.parse(self.out / "junit.xml").findall("*/*/failure")), 1)
        self.cases("NotSupported.NotSupported")
        self.assertIn("no shader was instrumented", self.regress(1))

    def test_the_users_words_are_on_and_never_off(self):
        names = self.cases(FINE)
        self.assertIn("MESA_GPU_AV=checks:", self.regress(0, MESA_GPU_AV="checks"))
        self.assertEqual(self.ran(), [f"off:{names[0]}", f"on:{names[0]}"])


class Memory(DeqpCase):
    def setUp(self):
        super().setUp()
        self.names = self.cases(FINE, FINE, "Pass.wait", FINE, FINE, FINE)

    def interrupted(self, number):
        """Leave a run of one case to a batch unfinished, and return the names that are done."""
        process = self.begin("--batch", 1)
        self.wait_for((self.out / "verdicts.jsonl").exists)
        self.interrupt(process, self.cts / "hanging", number)
        write(self.cts / "go", "")
        self.ran()
        return set(self.verdicts())

    def test_a_run_resumes(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            done = self.interrupted(number)
            self.assertTrue(done and self.names[2] not in done)
            with (self.out / "verdicts.jsonl").open("a") as journal:
                journal.write('{"name": "cut sh')
            self.assertIn(f"resuming: {len(done)} of 6", self.regress(0))
            self.assertEqual({r[3:] for r in self.ran() if r[:3] == "on:"}, set(self.names) - done)
            self.assertEqual(self.csv(), dict.fromkeys(self.names, "Pass"))
            shutil.rmtree(self.out)
            for name in ("go", "hanging"):
                (self.cts / name).unlink()

    def test_an_unfinished_run_can_be_read_but_not_resumed_on_another_build(self):
        done = self.interrupted(signal.SIGINT)
        output = self.finish(self.start("merge", self.out, "--output", "all"), 1)
        self.assertIn(f"{6 - len(done)} of 6 tests have no result; a run is unfinished", output)
        write(self.root / "driver.so", "new")
        self.assertIn("starting over", self.regress(0))
        self.assertEqual(len(self.ran()), 12)

    def test_results_when_off_last_as_long_as_what_they_depend_on(self):
        def runs_off(*arguments, **env):
            self.regress(0, *arguments, **env)
            runs = [run.partition(":")[0] for run in self.ran()]
            self.assertTrue("on" in runs)
            return runs.count("off")

        self.cases(*[FINE] * 4)
        self.assertEqual(runs_off("--fraction", 2), 2)
        self.assertEqual(runs_off(), 2)
        self.assertEqual(runs_off("--words", "all"), 0)
        self.assertEqual(runs_off(LP_NUM_THREADS="1"), 4)
        self.assertEqual(runs_off("--", "--deqp-surface-width=64", "--deqp-log-images=enable"), 4)
        write(self.root / "driver.so", "new")
        self.assertEqual(runs_off(), 4)
        (self.cts / "deqp-vk").touch()
        self.assertEqual(runs_off(), 4)

    def test_the_drivers_libraries_are_part_of_the_build(self):
        self.cases(FINE)
        link = ["cc", "-shared", "-nostdlib", "-xc", "/dev/null", f"-Wl,-rpath,{self.root}"]
        for rest in (["-olibpart.so"], ["-odriver.so", "-L.", "-Wl,--no-as-needed", "-lpart"]):
            subprocess.run([*link, *rest], cwd=self.root, check=True)
        self.regress(0)
        (self.root / "libpart.so").touch()
        self.assertNotIn("reusing", self.regress(0))
        self.assertIn("reusing 1 results", self.regress(0))
        (self.root / "libpart.so").unlink()
        self.assertIn("cannot find libpart.so", self.regress(1))

    def test_a_rebuild_during_the_run_stops_it(self):
        self.cases("Pass.rebuilds")
        self.assertIn("rebuilt during the run", self.regress(1))


class Shards(DeqpCase):
    def merge(self, status, *directories):
        return self.finish(self.start("merge", *directories, "--output", "all"), status)

    def test_shards_merge_into_the_whole(self):
        names = self.cases(FINE, "Pass.Fail", "Pass.error", FINE, "Fail.Fail", FINE, FINE)
        self.regress(1, "--jobs", 3)
        self.regress(0, "--output", "1", "--shard", "1/3", CI_NODE_INDEX="2", CI_NODE_TOTAL="2")
        self.regress(1, "--output", "2", CI_NODE_INDEX="2", CI_NODE_TOTAL="3")
        self.regress(0, "--output", "3", "--shard", "3/3")
        self.assertEqual([*self.csv(self.root / "2")], names[1::3])

        self.merge(1, 3, 1, 2)
        merged = self.root / "all"
        self.assertEqual(self.csv(merged), self.csv())
        self.assertEqual(*[(d / "summary.txt").read_text() for d in (merged, self.out)])
        self.assertEqual(len([*(merged / "logs").iterdir()]), 2)

        self.assertIn("2 of 7 tests have no result; shards left out: 2", self.merge(1, 1, 3))
        self.assertIn("repeats 3 tests", self.merge(1, 1, 1))
        self.assertIn("cts holds no results", self.merge(1, 1, "cts"))
        self.assertIn("is one of the directories", self.merge(1, "all"))
        self.regress(0, "--output", "3", "--shard", "3/3", "--words", "time")
        self.assertIn("differ in their words", self.merge(1, 1, 2, 3))

    def test_clean_shards_merge_into_a_pass(self):
        self.cases(FINE, FINE)
        for shard in (1, 2):
            self.regress(0, "--output", shard, "--shard", f"{shard}/2")
        self.assertIn("2 tests: 0 regressed", self.merge(0, 1, 2))


class Input(DeqpCase):
    def setUp(self):
        super().setUp()
        self.names = self.cases(*[FINE] * 6)

    def test_filters_come_before_the_fraction(self):
        patterns = ["--filter", "C0[0-3]", "--filter", "c05", "--exclude", "c01"]
        self.regress(0, *patterns, "--fraction", 2, CI_NODE_TOTAL="1")
        self.assertEqual([*self.csv()], [self.names[0], self.names[3]])

    def test_a_list_works_as_people_and_deqp_write_it(self):
        a, b, c = self.names[1], self.names[3], self.names[4]
        write(self.root / "lists/group/one.txt", f"{a}\n{b}\n")
        for text in (
            f"{a}\n{b}\n{c}\n",
            f"\ufeff# mine\r\n\r\n{c}  # slow\r\n\t{a} \r\n{b}\r\n{a}",
            f"GROUP: dEQP-VK.c01\nTEST: {a}\nTEST: {b}\nTEST: {c}\n",
            f"group/one.txt\r\n{c}\n",
        ):
            self.regress(0, "--caselist", write(self.root / "lists/all.txt", text))
            self.assertEqual([*self.csv()], [a, b, c], text)

    def test_bad_input_is_named_and_runs_nothing(self):
        write(self.root / "empty", "# nothing\r\n\r\n")
        write(self.root / "unknown", f"{self.names[0]}\ndEQP-VK.nope\ndEQP-VK.*\n")
        write(self.root / "loop.txt", "loop.txt\n")
        (self.root / "wide").write_text(self.names[0], encoding="utf-16")
        script(self.root / "deqp-vk-not", "echo no such option; exit 3")
        for status, message, *arguments in (
            (1, "--binary nope: no such file", "--binary", "nope"),
            (1, "--binary cts: not a program", "--binary", "cts"),
            (1, "did not list its cases:\n  no such option", "--binary", "deqp-vk-not"),
            (1, "cannot read the case list nope", "--caselist", "nope"),
            (1, "the case list empty is empty", "--caselist", "empty"),
            (1, "match no test:\n  'dEQP-VK.nope'\n  'dEQP-VK.*'\n", "--caselist", "unknown"),
            (1, "includes itself", "--caselist", "loop.txt"),
            (1, "is not UTF-8", "--caselist", "wide"),
            (1, "--filter 'nope' matches no test", "--filter", "c01", "--filter", "nope"),
            (1, "--exclude leaves no test", "--exclude", "."),
            (2, "no regular expression", "--filter", "*"),
            (2, "from 1 up", "--fraction", 0),
            (1, "I from 1 to N", "--shard", "0/2"),
            (1, "shard 7/7 is empty", "--shard", "7/7"),
            (1, "cts has other files", "--output", "cts"),
            (1, "--deqp-case is the runner's", "--", "--deqp-case=x"),
        ):
            self.assertIn(message, self.regress(status, *arguments))
        self.assertIn("CI_NODE_INDEX", self.regress(1, CI_NODE_INDEX="3", CI_NODE_TOTAL="2"))
        self.assertFalse((self.cts / "ran").exists())

    def test_a_binary_that_cannot_start_is_an_error(self):
        write(self.cts / "no-device-off", "")
        self.assertIn("VK_ERROR_INCOMPATIBLE_DRIVER", self.regress(1))
        self.assertFalse((self.out / "results.csv").exists())
