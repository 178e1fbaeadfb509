# SPDX-License-Identifier: MIT
"""The depths that a copy reads must be in [0, 1], unless the range is unrestricted."""

from math import nan

from harness import Case, Format, Gpu

_ABOVE_ONE = 0x3F800001
_PADDING = 9.0


def copy(gpu: Gpu, last: float) -> None:
    rows = [0.0, -0.0, _PADDING, 1.0, 0.5, _PADDING, 1.0, 1.0, _PADDING, 0.0, last]
    image = gpu.image("depth", [1.0], Format.D32, layers=2, arrayed=True)
    shape = {"offset": 4, "row_length": 3, "side": 2, "layers": 2}
    data = gpu.buffer("depths", [_PADDING, *rows])
    gpu.record("copy_depths", buffer=data.id, image=image.image.id, **shape)
    gpu.submit()


def test(case: Case) -> None:
    gpu = case.start()
    copy(gpu, 1.0)
    for value, text in (_ABOVE_ONE, "1.00000012"), (-0.25, "-0.25"), (nan, "nan"):
        copy(gpu, value)
        gpu.expect.error(
            "copy-args",
            message=f"in texel 7 of region 0, the depth {text} is outside *",
            vuid="VUID-vkCmdCopyBufferToImage-pRegions-07931",
        )

    copy(gpu.another_device("depthRangeUnrestricted"), 2.0)
    gpu.exit()
    gpu.expect.summary(shaders=0)
