# SPDX-License-Identifier: MIT
"""The text says what happened, where, to what and when."""

from harness import Case
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(POKE, bindings=[gpu.buffer("histogram", [0] * 4)], name="binning")
    with gpu.label("exposure"):
        gpu.dispatch(push=[6])
    gpu.submit()
    gpu.exit()

    gpu.expect.error("buffer-bounds")
    for pattern in [
        r"error: buffer-bounds: store of 4 bytes at offset 24.* 12 bytes past .* 16 bytes",
        r"at poke\.comp:6",
        r"6 \| +words\[slot\] = 5;",
        r"invocation +\(0, 0, 0\)",
        r'"histogram".*set 0, binding 0',
        r"vkCmdDispatch, #0.*main commands",
        r"pipeline +.binning",
        r"labels +exposure",
        r"summary: 1 error",
    ]:
        gpu.expect.stderr(pattern)
