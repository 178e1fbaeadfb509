# SPDX-License-Identifier: MIT
"""Counting test cases from what Meson logs, and finding a card to run them on."""

import unittest

from fixtures import TestCase, write

from tools.testing import amd_gpus, count_cases, summary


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

    def test_crash_after_good_cases_is_a_failure(self):
        self.check("ERROR", "1..3\nok 1\n", "1 passed, 1 failed")

    def test_program_without_tap_is_one_case(self):
        self.check("OK", "", "1 passed, 0 failed")
        self.check("TIMEOUT", "", "0 passed, 1 failed")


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
