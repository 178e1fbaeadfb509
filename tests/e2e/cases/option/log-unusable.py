# SPDX-License-Identifier: MIT
"""With no log, or one that cannot be opened, errors are still blocked and shown."""

import re

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    in_a_file = case.file("regular", "") + "/log"
    for log in "", "no/such/directory/log", in_a_file, str(case.directory):
        gpu = case.start(env={"MESA_GPU_AV_LOG": log})
        data = gpu.buffer("data", [0, 0], size=4)
        gpu.use(POKE, bindings=[data])
        gpu.dispatch(push=[1])
        gpu.submit()
        data.expect([0, 0])
        gpu.exit()

        gpu.expect.no_log()
        gpu.expect.stderr(f"MESA_GPU_AV_LOG.*{re.escape(log)}", n=1 if log else 0)
        gpu.expect.stderr("error: buffer-bounds")
