# SPDX-License-Identifier: MIT
"""What was printed and found before a shader brings the device down is still written."""

import os
import signal

from harness import U64, Case, Shader, Skip

DOOMED = Shader(
    "doomed.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform Push { Word target; uint attempt; };
void main() {
   debugPrintfEXT("attempt %u", attempt);
   target.value = attempt;
}
""",
)


def test(case: Case) -> None:
    # A sanitizer would turn the signal into an exit status.
    names = "ASAN_OPTIONS", "TSAN_OPTIONS"
    env = {name: os.environ.get(name, "") + ":handle_segv=0" for name in names}
    gpu = case.start(words="1,fast", env=env)
    if not gpu.limits["isCpu"] or not case.settings.executes:
        raise Skip("only a CPU driver crashes at no risk")
    gpu.use(DOOMED)
    gpu.dispatch(push=[gpu.buffer("data", [0]).address(), 1])
    gpu.dispatch(push=[U64(64), 2])
    gpu.submit()
    gpu.exit(-signal.SIGSEGV)

    gpu.expect.printf("attempt 1")
    gpu.expect.printf("attempt 2")
    gpu.expect.error("address-bounds", at="target.value", address=64)
    gpu.expect.no_summary_needed()
