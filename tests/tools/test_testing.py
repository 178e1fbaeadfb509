# SPDX-License-Identifier: MIT
"""Counting test cases from what Meson logs, and finding a card to run them on."""

import unittest

from fixtures import TestCase, write

from tools.testing import amd_gpus, count_cases, new_skips, summary


class Count(unittest.TestCase):
    def check(self, result, output, expected):
        self.assertEqual(summary(count_cases(result, output)), expected)

    def test_each_tap_case_counts(self):
        self.check("FAIL", "1..4\nok 1\nnot ok 2\nnot ok 3 - c\nok 4\n", "2 passed, 2 failed")

    def test_comments_and_subtests_do_not_count(self):
        self.check("OK", "1..1\n# not ok\n    ok 1\nokay\nok 1\n", "1 passed, 0 failed")

    def test_skips_and_known_failures_are_not_passes(self):
        output = "ok 1 # SKIP no display\nnot ok 2 # TODO\nok 3\n"
        self.check("OK", output, "1 passed, 0 failed, 2 skipped")

    def test_compile_only_runs_are_counted_apart(self):
        output = "ok 1 - a # SKIP compile-only: draws\nok 2 - b # SKIP no display\nok 3 - c\n"
        self.check("OK", output, "1 passed, 0 failed, 1 compile-only, 1 skipped")

    def test_crash_after_good_cases_is_a_failure(self):
        self.check("ERROR", "1..3\nok 1\n", "1 passed, 1 failed")

    def test_program_without_tap_is_one_case(self):
        self.check("OK", "", "1 passed, 0 failed")
        self.check("TIMEOUT", "", "0 passed, 1 failed")


class Pinned(unittest.TestCase):
    PINNED = "# e2e * *\n\ne2e-old,e2e-older  *  the device lacks rays\ne2e*  a/b  no display\n"

    def new(self, test, line, result="OK"):
        return new_skips(self.PINNED, test, result, f"ok 1 - passes (0.1 s)\n{line}\n")

    def test_a_listed_skip_is_allowed(self):
        self.assertEqual(self.new("e2e-older", "ok 2 - c/d # SKIP the device lacks rays"), [])
        self.assertEqual(self.new("e2e", "ok 2 - a/b # SKIP no display"), [])

    def test_another_test_case_or_reason_is_new(self):
        for test, case, reason in [
            ("e2e", "c/d", "the device lacks rays"),
            ("e2e", "a/c", "no display"),
            ("e2e", "a/b", "compile-only: draws"),
        ]:
            line = f"ok 2 - {case} # SKIP {reason}"
            self.assertEqual(self.new(test, line), [f"{test} {case} {reason}"])

    def test_a_known_failure_or_a_skipped_program_is_new(self):
        self.assertEqual(self.new("e2e", "not ok 2 - a/b # TODO later"), ["e2e a/b later"])
        self.assertEqual(len(new_skips(self.PINNED, "unit", "SKIP", "")), 1)


class Cards(TestCase):
    def add(self, node, driver, has_file=True):
        device = self.root / "sys/class/drm" / node / "device"
        for name, value in ("vendor", "0x1002"), ("device", "0x73bf"), ("revision", "0xc1"):
            write(device / name, f"{value}\n")
        (device / "driver").symlink_to(self.root / "sys/bus/pci/drivers" / driver)
        if has_file:
            write(self.root / "dev/dri" / node, "")

    def test_only_a_node_of_amdgpu_that_can_be_opened_counts(self):
        self.add("renderD128", "i915")
        self.add("renderD129", "amdgpu", has_file=False)
        self.assertEqual(amd_gpus(self.root), [])

        self.add("renderD130", "amdgpu")
        self.assertEqual(amd_gpus(self.root), ["renderD130: PCI 0x1002:0x73bf:0xc1"])
