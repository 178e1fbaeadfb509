# SPDX-License-Identifier: MIT
"""werror makes an access that robustness allows an error, for messengers and the status too."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for words, kind, status in ("1", "warning", 0), ("1,werror", "error", 9):
        env = {"MESA_GPU_AV_ON_ERROR": "exit:9"}
        gpu = case.start("robustBufferAccess2", words=words, env=env, messenger=[kind])
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[1])
        gpu.submit()
        gpu.exit(status)

        gpu.expect.record(kind, check="buffer-bounds", at="= 5")
        gpu.expect.message(kind)
