# SPDX-License-Identifier: MIT
"""Each bad line, and a file that is missing, gets one message.  The good lines still count."""

import re

from harness import Case
from harness.stock import POKE

BAD_LINES = ["no colon here", "bufer-bounds:*", "array-bounds:"]


def test(case: Case) -> None:
    mixed = case.file("mixed", "\n".join([*BAD_LINES, "buffer-bounds:poke.comp\n"]))
    for path, complaints, suppressed in (mixed, BAD_LINES, 1), ("absent.supp", ["absent.supp"], 0):
        gpu = case.start(env={"MESA_GPU_AV_SUPPRESS": path})
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        gpu.submit()
        gpu.exit()

        for complaint in complaints:
            gpu.expect.stderr(re.escape(complaint))
        gpu.expect.error("buffer-bounds", n=1 - suppressed)
        gpu.expect.summary(suppressed=suppressed)
