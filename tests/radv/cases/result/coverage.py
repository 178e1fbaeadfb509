# SPDX-License-Identifier: MIT
"""Each instruction that is added to a line adds one tick to it and to its shader, and to no other.

The executor's clock counts instructions, so this is exact for a single wave.
"""

from harness import Case, Shader
from harness.stock import COVER

WORK = """
layout(push_constant) uniform Push { float seed; };
void main() {
   float x = seed + POSITION;
   float a = FIRST; // first
   float b = SECOND; // second
   RESULT;
}
"""
COMPUTE = "layout(binding = 0) buffer Out { vec2 results[]; };" + WORK.replace(
    "POSITION", "gl_GlobalInvocationID.x"
).replace("RESULT", "results[gl_GlobalInvocationID.x] = vec2(a, b)")
# Only the export needs these values, so nothing else keeps them in front of the last clock.
FRAGMENT = "layout(location = 0) out vec4 color;" + WORK.replace(
    "POSITION", "gl_FragCoord.x"
).replace("RESULT", "color = vec4(a, b, 0, 1)")


def measure(case, words, stage, first, second):
    """Return how many instructions ran, and the ticks of the shader and of the two lines."""
    source = (COMPUTE if stage == "compute" else FRAGMENT).replace(
        "FIRST", "sin(" * first + "x" + ")" * first
    )
    source = source.replace("SECOND", "cos(" * second + "x" + ")" * second)
    gpu = case.start(words=words, env={"AMDGPU_EMU_COUNT": "count"})
    if stage == "compute":
        gpu.use(Shader("work.comp", source), bindings=[gpu.buffer("results", [0, 0])])
        gpu.dispatch(push=[1.0])
    else:
        gpu.target(side=1)
        gpu.use(COVER, Shader("work.frag", source))
        gpu.draw(push=[1.0])
    gpu.submit()
    gpu.exit()

    (time,) = gpu.expect.time(stage=stage)
    tick = 10 if time["unit"] == "ns" else 1
    records = [time]
    for line in ("// first", "// second") if words == "lines" else ():
        records += gpu.expect.record("line", at=line)
    return [int(gpu.instance.process.read("count"))] + [item["cycles"] / tick for item in records]


def test(case: Case) -> None:
    draws = case.settings.environment["AMDGPU_GPU_ID"].startswith("navi")
    for stage in ["compute"] + ["fragment"] * draws:
        for words in "time", "lines":
            base = measure(case, words, stage, 4, 4)
            for first, second in (64, 4), (4, 64):
                longer = measure(case, words, stage, first, second)
                added, *ticks = (now - before for now, before in zip(longer, base, strict=True))
                wanted = [added, added * (first > 4), added * (second > 4)]
                assert added >= 60 and ticks == wanted[: len(ticks)], (stage, words, added, ticks)
