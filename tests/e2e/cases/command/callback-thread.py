# SPDX-License-Identifier: MIT
"""A messenger is called on the application's thread, even for what the queue's thread decodes."""

from harness import Case
from harness.stock import POKE

SUBMISSIONS = 4


def test(case: Case) -> None:
    gpu = case.start(messenger=["error"])
    pipeline = gpu.pipeline(POKE, bindings=[gpu.buffer("data", [0])])
    with gpu.secondary("shared") as secondary:
        gpu.bind(pipeline)
        gpu.dispatch(push=[1])

    primaries = []
    for turn in range(SUBMISSIONS):
        with gpu.label(f"turn {turn}"):
            gpu.execute(secondary)
        primaries.append(gpu.finish())
    for primary in primaries:
        gpu.submit(primary, wait="never")
    gpu.submit(wait="queue")

    errors = gpu.expect.error("buffer-bounds", n=range(1, SUBMISSIONS + 1))
    messages = gpu.expect.message("error", n=len(errors), thread="player", text="*poke.comp*")
    assert [item["labels"] for item in messages] == [item["labels"] for item in errors], messages
    assert all("data" in item["objects"] for item in messages), messages
