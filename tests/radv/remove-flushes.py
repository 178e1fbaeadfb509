#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Removes each flush and barrier that we add to RADV, one at a time.  Some test must fail.

It edits radv_gpu_av.c in the checkout, and puts it back at the end.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src/amd/vulkan/radv_gpu_av.c"
FLUSH = re.compile(
    r"^ +((?:barrier\(|radv_(?:cs_)?emit_cache_flush\(|cmd_buffer->state\.flush_bits \|=)[^;]*);",
    re.MULTILINE,
)
CHIPS = "navi21", "navi31", "gfx1201", "polaris10", "vega10"
SUITES = {"e2e": "indirect/narrow", "radv": "result/ record/markers"}


def failures() -> list[str]:
    found = []
    for suite, prefixes in SUITES.items():
        tests = [f"{suite}-{chip}" for chip in CHIPS]
        command = [ROOT / "gpu-av", "test", *tests, "--test-args", prefixes]
        output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        if not re.search(r"^\d+ passed", output, re.MULTILINE):
            sys.exit(f"the tests did not run:\n{output}")
        found += re.findall(r"^ +\W*not ok \d+ - (\S+)", output, re.MULTILINE)
    return found


def main() -> int:
    if found := failures():
        sys.exit(f"these fail with nothing removed: {' '.join(found)}")

    original, needless = SOURCE.read_text(), 0
    try:
        for flush in FLUSH.finditer(original):
            SOURCE.write_text(f"{original[: flush.start(1)]}(void)0{original[flush.end(1) :]}")
            found = failures()
            needless += not found
            line = original.count("\n", 0, flush.start()) + 1
            verdict = ", ".join(f"{name} on {found.count(name)}" for name in sorted(set(found)))
            print(f"{SOURCE.name}:{line}: {verdict or 'NO TEST FAILS'}", flush=True)
    finally:
        SOURCE.write_text(original)
    return int(needless > 0)


if __name__ == "__main__":
    sys.exit(main())
