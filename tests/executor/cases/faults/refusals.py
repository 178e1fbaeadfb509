# SPDX-License-Identifier: MIT
"""What is not modelled ends the process with a message, and so does a bad option."""

import contextlib

from harness import Case, Failure
from harness.stock import COVER, PAINT

UNSUPPORTED = 71


def test(case: Case) -> None:
    for env, message in (
        ({"AMDGPU_GPU_ID": "renoir"}, "unsupported: the chip"),
        ({"AMDGPU_GPU_ID": "vega10"}, "unsupported: draws on this chip"),
        ({"AMDGPU_EMU_SLICE": "0"}, "error: AMDGPU_EMU_SLICE must be a number from 1 up"),
    ):
        with contextlib.suppress(Failure):
            gpu = case.start(words=None, env=env)
            gpu.use(COVER, PAINT)
            gpu.draw()
            gpu.submit()
        assert case.processes[-1].wait() == UNSUPPORTED
        case.expectations[-1].executor(message)
