# SPDX-License-Identifier: MIT
"""A stride of zero, an attribute that is not consumed and a robust fetch are no errors."""

from harness import Case, Input
from harness.stock import CORNERS, FETCH, PAINT, WHITE


def test(case: Case) -> None:
    gpu = case.start("pipelineRobustness")
    corners, one = gpu.buffer("corners", CORNERS), gpu.buffer("one", CORNERS[:4])
    for buffers, options in [
        ([one], {"inputs": [Input(stride=0)]}),
        ([corners, one], {"inputs": [Input(), Input()]}),
        ([one], {"inputs": [Input()], "robustness": ["default", "default", "on"]}),
    ]:
        gpu.use(FETCH, PAINT, **options)
        for binding, buffer in enumerate(buffers):
            gpu.vertices(buffer, binding)
        gpu.draw()
    gpu.submit()
    gpu.expect.warning(check="vertex-bounds", command_index=2, limit=1, count=2)
    gpu.pixels().expect([WHITE] * 16)
