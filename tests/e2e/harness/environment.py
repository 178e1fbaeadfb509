# SPDX-License-Identifier: MIT
"""The variables that a runner passes on to its processes."""

import os
import sys

_HIDDEN_PRELOAD = "GPU_AV_E2E_PRELOAD"


def hide_preload() -> None:
    """Start again without LD_PRELOAD, which is meant for the driver and not for Python."""
    if preload := os.environ.pop("LD_PRELOAD", ""):
        os.environ[_HIDDEN_PRELOAD] = preload
        os.execv(sys.executable, sys.orig_argv)


def environment() -> dict[str, str]:
    ours = ("MESA_GPU_AV", "MESA_SHADER_TIME", "MESA_LOG")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    if _HIDDEN_PRELOAD in env:
        env["LD_PRELOAD"] = env.pop(_HIDDEN_PRELOAD)
    return env
