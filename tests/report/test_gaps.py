# SPDX-License-Identifier: MIT
"""A run that checked nothing, or not all that it should have, is a pass in no output."""

import json
from xml.etree import ElementTree

from .logs import ReportTest, error, notice, start, summary, time

WHOLE = start(), summary(shaders=1)
GAPS = (
    ([], "has no records"),
    ([start(), summary(shaders=0, filtered=3)], "MESA_GPU_AV_FILTER matches none of 3 shaders"),
    ([start(), summary(shaders=0)], "no shader was instrumented"),
    ([start()], "no summary for 1 of 1 device"),
    ([summary(shaders=1), start()], "no summary for 1 of 1 device"),
    ([start(), summary(shaders=1, aborted=True)], "a lost device ended 1 of 1 device"),
    ([start(), summary(shaders=1, failed=2)], "failed to compile: 2 shaders could not run"),
)


class Gaps(ReportTest):
    def outputs(self, *records):
        kinds = "html", "sarif", "junit"
        text = self.report(self.log(*records), *(f"--{kind}={self.root / kind}" for kind in kinds))
        html, sarif, junit = ((self.root / kind).read_text() for kind in kinds)
        return text, html, json.loads(sarif)["runs"][0], ElementTree.fromstring(junit)[0]

    def test_each_gap_shows_in_each_output(self):
        for records, cause in GAPS:
            with self.subTest(cause):
                text, html, sarif, suite = self.outputs(*records)
                self.assertRegex(text, f"not a pass: .*{cause}")
                self.assertNotIn("Findings: none\n", text)
                self.assertRegex(html, f'<ul class="notes error">\\s*<li>.*{cause}')
                (invocation,) = sarif["invocations"]
                self.assertFalse(invocation["executionSuccessful"])
                first = invocation["toolExecutionNotifications"][0]
                self.assertEqual(first["level"], "error")
                self.assertIn(cause, first["message"]["text"])
                self.assertEqual(suite.get("errors"), "1")
                self.assertEqual([case for case in suite.iter("testcase") if len(case) == 0], [])

    def test_a_whole_run_has_none(self):
        idle_device = start(), summary(shaders=0, filtered=1, failed=0, aborted=False)
        text, html, sarif, suite = self.outputs(*WHOLE, *idle_device)
        self.assertIn("note: 1 shader left out by MESA_GPU_AV_FILTER\n\nFindings: none\n", text)
        self.assertNotIn("notes error", html)
        self.assertTrue(sarif["invocations"][0]["executionSuccessful"])
        counts = [suite.get(name) for name in ("tests", "failures", "errors", "skipped")]
        self.assertEqual(counts, ["2", "0", "0", "0"])

    def test_what_is_not_checked_is_named_and_does_not_pass(self):
        text, html, sarif, suite = self.outputs(
            start(), notice(), summary(shaders=1, unchecked=["bindless handles"])
        )
        message = notice()["message"]
        self.assertIn("not checked: bindless handles", text)
        self.assertIn(f"warning: validation: {message}", text)
        self.assertIn(message, html)
        self.assertIn(message, sarif["results"][0]["message"]["text"])
        self.assertEqual([skip.get("message") for skip in suite.iter("skipped")], [message])

    def test_werror_fails(self):
        text, _, sarif, suite = self.outputs(start(werror=True), error(check="nan"), WHOLE[1])
        self.assertIn("werror was on", text)
        self.assertEqual([result["level"] for result in sarif["results"]], ["error"])
        self.assertEqual(suite.get("failures"), "1")

    def test_a_new_gap_fails_the_threshold_and_fixes_nothing(self):
        old = self.log(time(), error(), *WHOLE)
        for records, cause in GAPS[1:]:
            with self.subTest(cause):
                new = self.log(time(), *records)
                text = self.report(new, "--diff", old, "--threshold", "10", status=1)
                self.assertIn(cause, self.stderr)
                self.assertIn("0 new, 0 fixed", text)

    def test_programs_that_are_always_killed_compare_and_empty_runs_do_not(self):
        for records, status in ([start(), time()], 0), ([start(), summary(shaders=0)], 1):
            old, new = self.log(*records), self.log(*records)
            self.report(new, "--diff", old, "--threshold", "10", status=status)
