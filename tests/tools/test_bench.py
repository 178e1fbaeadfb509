# SPDX-License-Identifier: MIT
"""What the benchmark counts, and the table that it prints."""

import unittest

from tools.bench import table
from tools.bench.measure import WORKLOADS, Mode, Samples, find_problem

MODES = [Mode("off", {}, False), Mode("ours", {}, True), Mode("theirs", {}, True)]


def samples(*milliseconds, peak=100, **fields):
    times = [time * 10**6 for time in milliseconds]
    return Samples(times, [7] * len(times), peak_bytes=peak, **fields)


class Bench(unittest.TestCase):
    def test_a_mode_counts_only_with_the_right_output_and_findings(self):
        off = samples(1, 1, 1)
        self.assertEqual(find_problem(samples(2, 2), off, False), "")
        self.assertIn("planted fault", find_problem(samples(2, 2, 2), off, True))
        self.assertIn("correct program", find_problem(samples(2, errors=1), off, False))
        self.assertIn("output differs", find_problem(Samples([2], [7, 8]), off, False))

    def test_ratios_pair_rounds_and_a_mean_needs_every_workload(self):
        first, second, *_, compiling = WORKLOADS
        rows = {
            first: [samples(1, 10, 100), samples(2, 20, 900, peak=125), samples(1500)],
            second: [samples(4), samples(32), samples(4, problem="it crashed")],
            compiling: [samples(2), samples(3), samples(4)],
        }
        self.assertEqual(
            table.render(MODES, rows).splitlines()[2:],
            [
                f"| {first.text} | 10.0 | 2.00 | 1,500 | 1.25 |",
                f"| {second.text} | 4.0 | 8.00 | - | 1.00 |",
                "| **run time, geometric mean** |  | 4.00 | - |  |",
                f"| {compiling.text} | 2.0 | 1.50 | 2.00 | 1.00 |",
                "| **compile time, geometric mean** |  | 1.50 | 2.00 |  |",
            ],
        )

    def test_counted_instructions_take_the_place_of_time_and_memory(self):
        row = [samples(9, instructions=[n * 10**6]) for n in (2, 3, 8)]
        self.assertEqual(
            table.render(MODES, {WORKLOADS[0]: row}).splitlines()[::2],
            [
                "| workload | off, million instructions | ours | theirs |",
                f"| {WORKLOADS[0].text} | 2.0 | 1.50 | 4.00 |",
            ],
        )
