# SPDX-License-Identifier: MIT
"""Each presented frame has a record, by stage and label, before the program is killed."""

from harness import Case, at_least
from harness.stock import COVER, PAINT, SPIN

ODD = 'say "\\hi"\n'


def test(case: Case) -> None:
    gpu = case.start("swapchain", words="time")
    spin = gpu.pipeline(SPIN, bindings=[gpu.buffer("results", [0] * 16)])
    gpu.target()
    paint = gpu.pipeline(COVER, PAINT)
    with gpu.secondary("inner") as inner, gpu.label(ODD):
        gpu.bind(spin)
        gpu.dispatch(push=[10])

    with gpu.label("scene"):
        gpu.bind(spin)
        with gpu.label("simulate"):
            gpu.dispatch(push=[10])
        gpu.dispatch(push=[10])
        gpu.execute(inner)
    gpu.bind(paint)
    gpu.draw()
    commands = gpu.finish()

    with gpu.frame():
        gpu.submit(commands, wait="never")
    with gpu.frame():
        pass
    with gpu.frame():
        gpu.submit(commands)
    gpu.submit(commands)
    gpu.instance.process.sync()
    gpu.instance.process.kill()
    gpu.expect.no_summary_needed()

    frames = gpu.expect.record(
        "frame", n=3, api="vulkan", unit={"ns", "clocks"}, with_checks=False, wall_ns=at_least(1)
    )
    assert [frame["frame"] for frame in frames] == [0, 1, 2]
    assert frames[1]["stages"] == frames[1]["labels"] == {}
    for frame in frames[0], frames[2]:
        assert list(frame["stages"]) == ["vertex", "fragment", "compute"]
        assert list(frame["labels"]) == ["scene > simulate", "scene", f"scene > {ODD}"]
        assert all(frame["labels"].values())
        assert sum(frame["labels"].values()) == frame["stages"]["compute"]
