# SPDX-License-Identifier: MIT
"""VK_EXT_frame_boundary ends frames in submissions, sparse bindings and presents."""

from harness import Case
from harness.stock import POKE


def in_submissions(case: Case) -> None:
    gpu = case.start("frameBoundary")
    poke = gpu.pipeline(POKE, bindings=[gpu.buffer("word", [0])])
    gpu.bind(poke)

    for number, how in enumerate(({}, {"sparse": True})):
        with gpu.label(f"work {number}"):
            gpu.dispatch(push=[1])
        gpu.submit()
        gpu.send("boundary", ends=False, **how)
        gpu.expect.record("frame", n=number)
        gpu.send("boundary", ends=True, **how)
        gpu.expect.error("buffer-bounds", frame=number)
        for record in gpu.expect.record("frame", frame=number):
            assert list(record["labels"]) == [f"work {number}"]


def within_one_call(case: Case, second_version: bool) -> None:
    gpu = case.start("frameBoundary", words="time", env={"MESA_GPU_AV_FRAMES": "1:1"})
    poke = gpu.pipeline(POKE, bindings=[gpu.buffer("word", [0])])
    with gpu.secondary("inner") as inner:
        gpu.bind(poke)
        gpu.dispatch(push=[0])

    commands = gpu.create("command_buffer")
    gpu.send("begin", cb=commands, simultaneous=True)
    gpu.send("execute", cb=commands, id=inner)
    gpu.send("finish", cb=commands)
    gpu.send("submit_around_boundary", cb=commands, ends=True, second_version=second_version)
    gpu.exit()
    gpu.expect.time(draws=1)


def in_presents(case: Case) -> None:
    gpu = case.start("frameBoundary", "swapchain", words="time")

    def present(frames: int, **boundary: bool) -> None:
        with gpu.frame(**boundary):
            pass
        gpu.expect.record("frame", n=frames)

    present(1)
    present(1, marked=True, ends=False)
    present(2, marked=True, ends=True)
    gpu.send("boundary", ends=True)
    present(3)
    gpu.expect.no_summary_needed()


def test(case: Case) -> None:
    in_submissions(case)
    within_one_call(case, second_version=False)
    within_one_call(case, second_version=True)
    in_presents(case)
