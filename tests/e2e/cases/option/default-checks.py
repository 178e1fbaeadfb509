# SPDX-License-Identifier: MIT
"""The log opens with the active checks.  "1" has every default one, and each is a word too."""

from harness import PRESENT, Case

DEFAULTS = {
    "descriptor-index",
    "descriptor-invalid",
    "descriptor-mismatch",
    "buffer-bounds",
    "texel-bounds",
    "address-bounds",
    "address-alignment",
    "array-bounds",
    "mesh-output",
    "ray-args",
    "indirect-args",
    "vertex-bounds",
    "build-args",
    "copy-args",
}


def test(case: Case) -> None:
    for words, checks in [("1", DEFAULTS), *((check, {check}) for check in sorted(DEFAULTS))]:
        gpu = case.start(words=words)
        gpu.exit()

        for start in gpu.expect.record("start", api="vulkan", driver=PRESENT):
            assert set(start["checks"]) == checks, start
            assert gpu.expect.records()[0] is start
        gpu.expect.summary(shaders=0, sites=0)
