# SPDX-License-Identifier: MIT
"""Switched off, RADV gives the machine code and command stream of a build without the feature."""

from harness import Array, Case, Input
from harness.shim import Card
from harness.stock import CORNERS, FETCH, MOVE, PAINT, PICK, POKE


def run(case: Case, words: str | None, env: dict[str, str]) -> tuple[list[bytes], str]:
    """Return the memory that holds shaders and uploaded data, and the decoded command stream."""
    card = Card(case, "shaderObject", words=words, env={"MESA_SHADER_CACHE_DISABLE": "true"} | env)
    gpu = card.gpu
    data = gpu.buffer("data", [1] * 128)
    for form in "pipeline", "objects":
        gpu.use(POKE, bindings=[data.storage(16, dynamic=True)], offsets=[256], form=form)
        gpu.dispatch_indirect(data)
        gpu.use(PICK, bindings=[data, Array([data])], form=form)
        gpu.dispatch()
        gpu.use(MOVE, form=form)
        gpu.dispatch()
        gpu.use(FETCH, PAINT, inputs=[Input()], form=form)
        gpu.vertices(gpu.buffer("corners", CORNERS))
        gpu.draw()
    assert len(card.launches(gpu.finish())) >= 8
    return card.low_memory(), gpu.instance.process.read("stderr")


def test(case: Case) -> None:
    icd = case.settings.environment["GPU_AV_PLAIN_RADV_ICD"]
    plain = run(case, None, {"VK_DRIVER_FILES": icd, "VK_ICD_FILENAMES": icd})
    off, on = run(case, None, {}), run(case, "1", {})

    for what, expected, found, instrumented in zip(("code", "stream"), plain, off, on, strict=True):
        assert found == expected, f"the {what} differs"
        assert instrumented != expected

    # Only machine code has the instruction that ends a program: GFX8 to 10.3's, or the later one.
    ends = (b"\x00\x00\x81\xbf", b"\x00\x00\xb0\xbf")
    assert sum(buffer.count(end) for buffer in plain[0] for end in ends) >= 10
