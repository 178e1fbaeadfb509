# SPDX-License-Identifier: MIT
"""robustBufferAccess2 or a null index buffer make any range legal.  Only the first has an end."""

from harness import Case
from harness.stock import COVER, PAINT


def test(case: Case) -> None:
    for words in "1", "1,-strict":
        for features in ["robustBufferAccess2"], ["nullDescriptor", "maintenance6"]:
            gpu = case.start(*features, words=words)
            robust = "robustBufferAccess2" in features
            gpu.use(COVER, PAINT)
            gpu.indices(gpu.buffer("indices", [0, 1, 2]) if robust else None)
            with gpu.query("vertices") as vertices:
                gpu.draw_indirect(gpu.buffer("draws", [6, 1, 0, 0, 0]), kind="indexed")
            gpu.submit()

            gpu.expect.warning(
                n=int(robust and words == "1"),
                check="indirect-args",
                index=6,
                limit=3,
                message="*; robustBufferAccess2 makes this legal",
            )
            vertices.expect([6])
