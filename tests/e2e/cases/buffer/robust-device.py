# SPDX-License-Identifier: MIT
"""What a robustness feature makes legal is a warning, and silent without "strict"."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    for feature in "robustBufferAccess", "robustBufferAccess2":
        for words in "1", "1,-strict":
            gpu = case.start(feature, words=words, env={"MESA_GPU_AV_ON_ERROR": "exit:3"})
            data = gpu.buffer("data", [0] * 128)
            gpu.use(POKE, bindings=[data.storage(256)])
            gpu.dispatch(push=[63])
            gpu.dispatch(push=[64])
            gpu.submit()

            if words == "1":
                gpu.expect.warning(
                    check="buffer-bounds", at="= 5", offset=256, limit=256, command_index=1
                )
            data.expect([5] + [0] * 64, offset=252)
            gpu.exit(0)
