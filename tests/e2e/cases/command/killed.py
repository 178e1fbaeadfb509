# SPDX-License-Identifier: MIT
"""An error is written although nothing waits, and although the work has not finished."""

from harness import Case, Shader
from harness.stock import POKE

SPIN = Shader(
    "spin.comp",
    """
layout(binding = 0) buffer Flag { uint stop; };
void main() {
   while (atomicAdd(stop, 0) == 0) {}
}
""",
)


def test(case: Case) -> None:
    for hangs in False, True:
        gpu = case.start(messenger=["error"])
        flag = gpu.buffer("flag", [int(not hangs)])
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        gpu.use(SPIN, bindings=[flag])
        gpu.dispatch(65535 if hangs else 1, 16)
        gpu.submit(wait="never")

        gpu.expect.await_record("error")
        (error,) = gpu.expect.error("buffer-bounds", at="= 5", count=1)
        assert not hangs or error["unfinished"], error
        gpu.expect.message("error", n=0)

        flag.write([1])
        gpu.submit(wait="queue")
        gpu.expect.error("buffer-bounds", n=1)
        gpu.expect.message("error", thread="player")
