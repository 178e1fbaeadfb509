# SPDX-License-Identifier: MIT
"""MESA_GPU_AV_FRAMES times only its frames, even of one command buffer.  All are checked."""

from harness import Case, at_least
from harness.stock import POKE, SPIN


def test(case: Case) -> None:
    for words in "1", "1,lines":
        gpu = case.start("swapchain", words=words, env={"MESA_GPU_AV_FRAMES": "2:2"})
        results = gpu.buffer("results", [0] * 16)
        gpu.use(SPIN, bindings=[results])
        gpu.dispatch(push=[10])
        gpu.use(POKE, bindings=[gpu.buffer("word", [0])])
        gpu.dispatch(push=[1])
        commands = gpu.finish()

        for _ in range(5):
            results.write([0] * 16)
            with gpu.frame():
                gpu.submit(commands)
            case.expect_same("the results", results.words())
        gpu.exit()

        for frame in range(5):
            gpu.expect.error("buffer-bounds", frame=frame)
        frames = gpu.expect.record("frame", n=2, with_checks=True)
        assert [frame["frame"] for frame in frames] == [2, 3]
        gpu.expect.time(file="spin.comp", invocations=32, draws=2)
        gpu.expect.record("line", n=int("lines" in words), at="the work", hits=320)
        total = sum(time["cycles"] for time in gpu.expect.time(n=2))
        assert total == sum(frame["stages"]["compute"] for frame in frames)

    gpu = case.start(env={"MESA_GPU_AV_FRAMES": "1:1"})
    gpu.use(SPIN, bindings=[gpu.buffer("results", [0] * 16)])
    gpu.dispatch(push=[10])
    gpu.submit()
    gpu.exit()
    gpu.expect.time(n=0, draws=at_least(0))
    gpu.expect.stderr("MESA_GPU_AV_FRAMES starts at frame 1, .* but 0 were presented")
