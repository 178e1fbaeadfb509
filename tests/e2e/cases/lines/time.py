# SPDX-License-Identifier: MIT
"""The hot line leads the table, lines add up to the total, and the log has the source."""

from harness import ABSENT, PRESENT, Case, Shader, at_least
from harness.stock import SPIN

TURNS = 3000


def run(case: Case, shader: Shader):
    gpu = case.start(words="lines")
    gpu.use(shader, bindings=[gpu.buffer("results", [0] * 16)])
    gpu.dispatch(push=[TURNS])
    gpu.submit()
    gpu.exit()

    lines = gpu.expect.record("line", n=at_least(2))
    for time in gpu.expect.time(cycles=at_least(1)):
        error = abs(sum(line["cycles"] for line in lines) - time["cycles"])
        assert error <= sum(line["uncertainty"] for line in lines)
    return gpu.expect


def test(case: Case) -> None:
    for debug in "-g", "-gVS":
        expect = run(case, Shader(SPIN.name, SPIN.source, debug=debug))
        expect.time(sources=SPIN.files)
        for hot in expect.record("line", at="the work", hits=16 * TURNS, spirv_offset=ABSENT):
            assert hot == max(expect.records("line"), key=lambda line: line["cycles"])
        expect.stderr(r"% .* 48,000 .* spin\.comp:9  x = sin\(x\) .* the work$")

    expect = run(case, Shader(SPIN.name, SPIN.source, debug=""))
    expect.time(sources=ABSENT, file=ABSENT)
    expect.record("line", n=0, line=PRESENT)
    expect.record("line", n=at_least(1), spirv_offset=at_least(20), hits=16 * TURNS)
    expect.stderr("% .* SPIR-V offset 0x", n=at_least(2))
