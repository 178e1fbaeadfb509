# SPDX-License-Identifier: MIT
"""Runs unittest modules of this directory, reporting in TAP: tap.py MODULE[.CLASS[.TEST]]..."""

import os
import sys
import unittest
from pathlib import Path


def cases(suite):
    for item in suite:
        yield from cases(item) if isinstance(item, unittest.TestSuite) else [item]


def main():
    sys.path.insert(1, str(Path(__file__).resolve().parents[2]))
    os.environ.pop("LD_PRELOAD", None)  # a sanitizer's runtime, meant for the driver's tests

    tests = list(cases(unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:])))
    print(f"1..{len(tests)}")
    status = 0
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        skip = "".join(f" # SKIP {reason}" for _, reason in result.skipped)
        print(f"{'ok' if result.wasSuccessful() else 'not ok'} {number} - {test.id()}{skip}")
        for _, trace in result.errors + result.failures:
            print("".join(f"# {line}\n" for line in trace.splitlines()), end="")
            status = 1
        sys.stdout.flush()
    return status


if __name__ == "__main__":
    sys.exit(main())
