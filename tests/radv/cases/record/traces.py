# SPDX-License-Identifier: MIT
"""Traces and dispatches share their registers, but not their records."""

from harness import Case, Shader
from harness.shim import Card
from harness.stock import POKE

CAMERA = Shader(
    "camera.rgen", "layout(binding = 0) buffer Out { uint seen[]; };\nvoid main() { seen[0] = 1; }"
)


def test(case: Case) -> None:
    card = Card(case, "rayTracingPipeline")
    gpu = card.gpu
    data = gpu.buffer("data", [0])
    rays = gpu.use(CAMERA, bindings=[data])
    gpu.trace()
    gpu.use(POKE, bindings=[data])
    gpu.dispatch()
    gpu.assume_bound(rays)
    gpu.trace()
    assert [item.record.command for item in card.launches(gpu.finish())] == [0, 1, 2]
