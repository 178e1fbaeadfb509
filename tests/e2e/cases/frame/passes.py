# SPDX-License-Identifier: MIT
"""A program that never presents has time by label, render pass, command and pipeline."""

from harness import ABSENT, PRESENT, Case
from harness.stock import COVER, PAINT, SPIN


def test(case: Case) -> None:
    gpu = case.start(words="time")
    spin = gpu.pipeline(SPIN, bindings=[gpu.buffer("results", [0] * 16)])
    target = gpu.target()
    sky, sea = gpu.pipeline(COVER, PAINT, name="sky"), gpu.pipeline(COVER, PAINT, name="sea")
    with gpu.secondary("inner", in_pass=True) as inner:
        gpu.bind(sea)
        gpu.draw()

    with gpu.label("scene"):
        gpu.bind(spin)
        gpu.dispatch(push=[10])
        with gpu.label("opaque"), gpu.one_pass():
            for pipeline in sky, sea, sky, sea, sky:
                gpu.bind(pipeline)
                gpu.draw()
            gpu.draw_indirect(gpu.buffer("arguments", [3, 1, 0, 0]))
        gpu.bind(spin)
        gpu.dispatch(push=[10])

    target.color.rename("")
    with gpu.one_pass(secondaries=True):
        gpu.execute(inner)
    target.color.image.rename("")
    gpu.bind(sky)
    gpu.draw()

    commands = gpu.finish()
    gpu.submit(commands)
    gpu.submit(commands)
    gpu.exit()

    opaque = ["scene", "opaque"]
    rows = [
        (["scene"], ABSENT, "vkCmdDispatch", "spin.comp", 4),
        (opaque, "color", "vkCmdDraw", "sky", 6),
        (opaque, "color", "vkCmdDraw", "sea", 4),
        (opaque, "color", "vkCmdDrawIndirect", "sky", 2),
        ([], "color image", "vkCmdDraw", "sea", 2),
        ([], "4x4 r8g8b8a8_unorm", "vkCmdDraw", "sky", 2),
    ]
    for row in rows:
        fields = dict(zip(("labels", "pass", "command", "pipeline", "draws"), row, strict=True))
        gpu.expect.record("pass", stages={"fragment" if row[1] else "compute": PRESENT}, **fields)

    passes, shaders = gpu.expect.record("pass", n=len(rows)), gpu.expect.time(n=3)
    for shader in shaders:
        assert shader["cycles"] == sum(row["stages"].get(shader["stage"], 0) for row in passes)
    gpu.expect.time(stage="fragment", draws=16, invocations=16 * 16)
    gpu.expect.record("frame", n=0)
