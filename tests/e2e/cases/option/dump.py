# SPDX-License-Identifier: MIT
""" "dump" prints each shader's NIR before and after."""

from harness import Case, at_least
from harness.stock import POKE


def test(case: Case) -> None:
    for words, dumps in ("checks", 0), ("checks,dump", 1):
        gpu = case.start(words=words)
        gpu.use(POKE, bindings=[gpu.buffer("data", [0])])
        gpu.dispatch(push=[0])
        gpu.submit()

        gpu.expect.stderr("before instrumentation", n=dumps)
        gpu.expect.stderr("after instrumentation", n=dumps)
        gpu.expect.stderr("shader: MESA_SHADER_COMPUTE", n=2 * dumps)

    text = "\n".join(gpu.expect.stderr("", n=at_least(1)))
    before, _, after = text.partition("after instrumentation")
    assert "gpu_av_record" not in before and "gpu_av_record" in after
