# SPDX-License-Identifier: MIT
""" "stats" tells for each shader how many checks the compiler proved needless."""

import re

from harness import Case, Shader

MASKED = Shader(
    "masked.comp",
    """
layout(push_constant) uniform Push { uint i; uint table[4]; };
layout(binding = 0) buffer Out { uint answer; };
void main() {
   uint safe = table[i & 3];
   uint unknown = table[i];
   answer = safe + unknown;
}
""",
)
PATTERN = r"(\d+) sites? found, (\d+) proved, (\d+) merged, (\d+) kept"


def test(case: Case) -> None:
    for words, lines in ("array-bounds", 0), ("array-bounds,stats", 1):
        gpu = case.start(words=words)
        answer = gpu.buffer("answer", [0])
        gpu.use(MASKED, bindings=[answer])
        gpu.dispatch(push=[3, 0, 0, 0, 21])
        gpu.submit()

        answer.expect([42])
        for line in gpu.expect.stderr(PATTERN, n=lines):
            assert re.findall(PATTERN, line) == [("2", "1", "0", "1")], line
            assert "compute" in line
