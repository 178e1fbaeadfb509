# SPDX-License-Identifier: MIT
"""The driver's own shaders, even those from SPIR-V that build a scene, are not instrumented."""

from harness import Case, Skip
from harness.stock import POKE


def test(case: Case) -> None:
    if case.settings.environment["AMDGPU_GPU_ID"] != "navi21":
        raise Skip("a scene's shaders are slow to compile, and one chip shows it")
    gpu = case.start("rayQuery", words="1,stats", env={"NIR_DEBUG": "novalidate", "ACO_DEBUG": ""})
    gpu.scene("scene")
    gpu.pixels()
    gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
    gpu.exit()
    gpu.expect.stderr("sites found")
    gpu.expect.summary(shaders=1)
