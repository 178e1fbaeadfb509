# SPDX-License-Identifier: MIT
"""Records and callbacks stop at the limit, a summary counts on, and the text shows a site once."""

from harness import Case
from harness.stock import POKE

COMMANDS = 1003


def test(case: Case) -> None:
    for limit, records in ("2", 2), ("", 1000), ("0", COMMANDS):
        gpu = case.start(env={"MESA_GPU_AV_MAX_REPORTS": limit}, messenger=["error"])
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        for _ in range(COMMANDS):
            gpu.dispatch(push=[1])
        gpu.submit()
        gpu.exit()

        gpu.expect.error("buffer-bounds", n=records)
        gpu.expect.message("error", n=records)
        gpu.expect.summary(errors=COMMANDS)
        gpu.expect.stderr("error: buffer-bounds")
        gpu.expect.stderr("1,?003 times")
