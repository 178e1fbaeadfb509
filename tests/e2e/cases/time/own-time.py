# SPDX-License-Identifier: MIT
"""The clock has all of a shader's work and nothing else.

A CPU driver's leaves out the time that its thread was stopped, or spent compiling.  The
executor's counts instructions, so there each one must be in the right line.
"""

import os
import signal
import time
from pathlib import Path

from harness import Case, Shader, between
from harness.stock import COVER, PAINT, SPIN

SAMPLE = Shader(
    "sample.comp",
    """
layout(binding = 0) buffer Out { vec4 result; };
layout(binding = 1) uniform sampler2D image;
void main() {
   result = textureLod(image, result.xy, 0) + texelFetch(image, ivec2(result.zw), 0);
   result.x += textureSize(image, 0).x;
}
""",
)

# Nothing but the shader's output reads the two chains.
CHAINS = {
    "comp": ("layout(local_size_x = 2, local_size_y = 2) in;", "gl_LocalInvocationID", "result"),
    "vert": ("", "vec2(gl_VertexIndex, gl_InstanceIndex)", "gl_Position"),
    "frag": ("layout(location = 0) out vec4 color;", "gl_FragCoord", "color"),
}
CHAIN = """
layout(binding = 0) buffer Out {{ vec4 result; }};
{0}
void main() {{
   vec2 v = {1}.xy;
   {sines} // sines
   {cosines} // cosines
   {2} = v.xyxy;
}}
"""


def chain_cycles(case: Case, words: str, stage: str, sines: int) -> dict[str, int]:
    text = CHAIN.format(
        *CHAINS[stage], sines="v.x = sin(v.x); " * sines, cosines="v.y = cos(v.y); " * 8
    )
    gpu = case.start(words=words)
    shaders = [COVER] * (stage == "frag") + [Shader(f"chain.{stage}", text)]
    gpu.use(*shaders, *[PAINT] * (stage == "vert"), bindings=[gpu.buffer("result", [0] * 4)])
    gpu.dispatch() if stage == "comp" else gpu.draw()
    gpu.submit()
    gpu.exit()

    (whole,) = gpu.expect.time(file=f"chain.{stage}")
    tick = 10 if whole["unit"] == "ns" else 1
    records = {"whole": whole}
    if words == "lines":
        records |= {x: gpu.expect.record("line", at=f"// {x}")[0] for x in ("sines", "cosines")}
    return {name: record["cycles"] // tick for name, record in records.items()}


def exact_coverage(case: Case, stage: str) -> None:
    # A sine is a multiplication and v_sin_f32, with at most two hints to the scheduler.
    added = between(2 * 32, 4 * 32)
    short, long = (chain_cycles(case, "time", stage, sines) for sines in (8, 40))
    assert long["whole"] - short["whole"] in added, (stage, short, long)

    short, long = (chain_cycles(case, "lines", stage, sines) for sines in (8, 40))
    assert long["sines"] - short["sines"] in added, (stage, short, long)
    assert long["whole"] - short["whole"] == long["sines"] - short["sines"], (stage, short, long)
    assert 2 * 8 <= short["cosines"] == long["cosines"] <= 4 * 8, (stage, short, long)


def used_ns(pid: int) -> int:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) * 10**9 // os.sysconf("SC_CLK_TCK")


def stopped_time(case: Case, words: str) -> None:
    gpu = case.start(words=words)
    gpu.use(SPIN, bindings=[gpu.buffer("results", [0] * 16)])
    gpu.dispatch(push=[1])
    gpu.submit()

    process = gpu.instance.process
    process.sync()
    before = used_ns(process.pid)
    gpu.dispatch(40, push=[30000])
    gpu.submit()
    for _ in range(10):
        time.sleep(0.005)
        os.kill(process.pid, signal.SIGSTOP)
        time.sleep(0.1)
        os.kill(process.pid, signal.SIGCONT)
    process.sync()
    used = used_ns(process.pid) - before
    gpu.exit()

    # The system's own figure is rounded to two ticks of 10 ms.
    for record in gpu.expect.time():
        assert record["cycles"] < 1.1 * used + 30e6, (record, used)
        assert words == "lines" or record["cycles"] > 0.5 * used - 30e6, (record, used)


def compiling(case: Case) -> None:
    gpu = case.start(words="time", env={"MESA_SHADER_CACHE_DISABLE": "1"})
    image = gpu.image("image").combined(gpu.sampler())
    gpu.use(SAMPLE, bindings=[gpu.buffer("result", [0] * 4), image])
    gpu.dispatch()
    gpu.submit()
    gpu.exit()

    # One invocation takes microseconds, and LLVM several milliseconds for each function.
    for record in gpu.expect.time():
        assert record["cycles"] < 1e6, record


def test(case: Case) -> None:
    environment = case.settings.environment
    if "libamdgpu_emu" in environment.get("LD_PRELOAD", ""):
        draws = environment["AMDGPU_GPU_ID"].startswith("navi")
        for stage in CHAINS if draws else ["comp"]:
            exact_coverage(case, stage)
        return

    if "lvp" in environment.get("VK_DRIVER_FILES", ""):
        for words in "time", "lines":
            stopped_time(case, words)
    compiling(case)
