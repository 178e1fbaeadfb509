# SPDX-License-Identifier: MIT
"""The timeline nests frames, labels, passes, commands and stages, and is whole after a kill."""

import json

from harness import Case
from harness.stock import COVER, PAINT, POKE


def test(case: Case) -> None:
    gpu = case.start("swapchain", env={"MESA_GPU_AV_TRACE": "trace"})
    poke = gpu.pipeline(POKE, bindings=[gpu.buffer("word", [0])])
    gpu.target()
    paint = gpu.pipeline(COVER, PAINT)
    with gpu.secondary("inner") as inner:
        gpu.bind(poke)
        gpu.dispatch(push=[1])

    with gpu.frame():
        with gpu.label("scene"):
            gpu.bind(poke)
            gpu.dispatch(push=[0])
            with gpu.label("late"):
                gpu.execute(inner)
            gpu.bind(paint)
            gpu.draw()
        gpu.submit()
    with gpu.label("next"):
        gpu.draw()
    gpu.submit()
    gpu.instance.process.sync()
    gpu.instance.process.kill()
    gpu.expect.no_summary_needed()
    gpu.expect.error("buffer-bounds")

    events = json.loads(gpu.instance.process.read("trace"))
    stack, stages = [], []
    for event in events:
        if event["ph"] == "B":
            stack.append(event)
        elif event["ph"] == "E":
            if stack[-1]["cat"] == "stage":
                length = round(1000 * (event["ts"] - stack[-1]["ts"]))
                stages.append(("/".join(e["name"] for e in stack), stack[-1]["ts"], length))
            assert stack.pop()["name"] == event["name"]

    assert [path for path, _, _ in stages] == [
        "frame 0/scene/poke.comp (vkCmdDispatch)/poke.comp (compute)",
        "frame 0/scene/late/poke.comp (vkCmdDispatch)/poke.comp (compute)",
        "frame 0/scene/color/cover.vert + paint.frag (vkCmdDraw)/cover.vert (vertex)",
        "frame 0/scene/color/cover.vert + paint.frag (vkCmdDraw)/paint.frag (fragment)",
        "frame 1/next/color/cover.vert + paint.frag (vkCmdDraw)/cover.vert (vertex)",
        "frame 1/next/color/cover.vert + paint.frag (vkCmdDraw)/paint.frag (fragment)",
    ]
    (frame,) = gpu.expect.record("frame")
    # A stage is drawn at least 1 long.
    assert 0 <= sum(length for _, _, length in stages[:4]) - sum(frame["stages"].values()) <= 4
    (mark,) = [event for event in events if event["ph"] == "i"]
    assert (mark["name"], mark["ts"], mark["args"]["line"]) == ("buffer-bounds", stages[1][1], 6)
