# SPDX-License-Identifier: MIT
"""Command buffers that find and print nothing take little more memory than with the feature off."""

import re

from harness import Case, Shader

QUIET = Shader(
    "quiet.comp",
    """
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   for (uint i = 0; i < 4; i++)
      items[items[i]] += items[items[i + 4]];
   if (items[0] == 77)
      debugPrintfEXT("never");
}
""",
)
BUFFERS, COMMANDS = 300, 30


def test(case: Case) -> None:
    grown = []
    for words in None, "1":
        gpu = case.start(words=words)
        gpu.use(QUIET, bindings=[gpu.buffer("data", [0] * 8)])
        gpu.dispatch()
        gpu.submit()
        before = gpu.instance.process.resident_bytes()

        buffers = []
        for _ in range(BUFFERS):
            for _ in range(COMMANDS):
                gpu.dispatch()
            buffers.append(gpu.finish())
        for buffer in buffers:
            gpu.submit(buffer, wait="never")
        gpu.submit(wait="queue")
        grown.append(gpu.instance.process.resident_bytes() - before)

    # Sanitizers and the executor keep several copies of each page.
    if not re.search("san|amdgpu_emu", case.settings.environment.get("LD_PRELOAD", "")):
        assert grown[1] - grown[0] < BUFFERS * 32 * 1024, grown
