# SPDX-License-Identifier: MIT
"""A value that cannot be used gets one message, and the default applies."""

import re

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    blocked = case.file("regular", "") + "/shaders"
    for values in [
        {"MAX_SITES": "many", "MAX_REPORTS": "-1", "ON_ERROR": "explode"},
        {"MAX_SITES": "0x", "MAX_REPORTS": "1e3", "ON_ERROR": "exit:"},
        {"MAX_SITES": "99999999999999999999", "ON_ERROR": "exit:256", "SAVE": blocked},
    ]:
        env = {f"MESA_GPU_AV_{name}": value for name, value in values.items()}
        gpu = case.start(env=env)
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        gpu.dispatch(push=[1])
        gpu.submit()
        gpu.exit(0)

        for name, value in env.items():
            gpu.expect.stderr(f"{name}.*{re.escape(value)}")
        gpu.expect.error("buffer-bounds", n=2)
