# SPDX-License-Identifier: MIT
"""With backtrace, a finding says where its command was recorded and its resource destroyed."""

from harness import ABSENT, Case
from harness.stock import POKE


def test(case: Case) -> None:
    for words in "1", "1,backtrace":
        gpu = case.start(words=words)
        data = gpu.buffer("data", [0])
        gpu.use(POKE, bindings=[data])
        data.destroy()
        gpu.dispatch(push=[0])
        gpu.submit()

        if words == "1":
            gpu.expect.error("descriptor-invalid", backtrace=ABSENT, resource={"backtrace": ABSENT})
            continue
        for record in gpu.expect.error("descriptor-invalid"):
            recorded, freed = record["backtrace"], record["resource"]["backtrace"]
            assert recorded != freed
            for frames in recorded, freed:
                assert any("e2e-player+0x" in frame for frame in frames[:3])
        gpu.expect.stderr("recorded at ")
        gpu.expect.stderr("freed at ")
