# SPDX-License-Identifier: MIT
"""The demo shows one error with its source line, and time in three stages."""

from harness import Case, at_least


def test(case: Case) -> None:
    expect = case.run_demo()
    expect.error(
        "buffer-bounds",
        stage="compute",
        access="store",
        file="update.comp",
        source="particles[i] = vec4(position, velocity);",
        resource={"name": "particles"},
        pipeline="update particles",
        labels=["frame", "simulate"],
    )
    for stage in "compute", "vertex", "fragment":
        expect.time(stage=stage, cycles=at_least(1))
    expect.stderr(r"error: buffer-bounds")
    expect.stderr(r"\d+ \| .*particles\[i\] =")
