# SPDX-License-Identifier: MIT
"""Prints the profiler's figures beside processor time with the feature off.

Three pieces of work, of 1, 10 and 100 units, run as three shaders under "time" and as three loops
of one shader under "lines".  docs/profiling.md has the command.
"""

import statistics
import time

from harness import Case, Gpu, Pipeline, Shader

FACTORS = (1, 10, 100)
FRAMES = 101
ROUNDS = 7
# Processor time is taken over this many times a frame's work, to drown the cost of submitting.
GROUPS = 50

# A loop's body, and its turns in one unit.
WORK = {
    "a long line": ("x = sin(x) + exp(cos(x)) + sqrt(abs(x) + 1);", 200),
    "a texture": ("x = textureLod(picture, x.xy, 0) + x.yzwx * 0.5;", 200),
    "short lines": ("x.x = x.y * x.z + 0.5;\nx.y = 1 / (x.x + 2);\nx.z = sqrt(x.y + x.w);", 200),
}
SOURCE = """
layout(local_size_x = 8) in;
layout(push_constant) uniform Push { uint turns[3]; };
layout(binding = 0) buffer Out { vec4 results[]; };
layout(binding = 1) uniform sampler2D picture;
void main() {
   vec4 x = vec4(gl_LocalInvocationIndex) * vec4(0.1, 0.2, 0.3, 0.4);
LOOPS
   results[gl_LocalInvocationIndex] = x;
}
"""


def shader(body: str, pieces: list[int]) -> Shader:
    loops = [f"for (uint i = 0; i < turns[{n}]; i++) {{\n{body} }}\n" for n in pieces]
    tagged = [loop.replace("\n", f" // {n}\n") for n, loop in zip(pieces, loops, strict=True)]
    return Shader("work.comp", SOURCE.replace("LOOPS", "".join(tagged)))


def start(case: Case, words: str | None, shaders: list[Shader], frames: str = ""):
    env = {"LP_NUM_THREADS": "1", "MESA_GPU_AV_FRAMES": frames}
    gpu = case.start("swapchain", words=words, env=env)
    picture = gpu.image("picture", [0.5] * 4, side=64).combined(gpu.sampler())
    bindings = [gpu.buffer("results", [0] * 32), picture]
    return gpu, [gpu.pipeline(item, bindings=bindings) for item in shaders]


def submit(gpu: Gpu, pipeline: Pipeline, turns: list[int], groups: int = GROUPS) -> int:
    """Return the processor time that the work takes."""
    process = gpu.instance.process
    clock = ~process.pid << 3 | 2  # what clock_getcpuclockid() gives on Linux
    gpu.bind(pipeline)
    gpu.dispatch(groups, push=turns)
    commands = gpu.finish()
    process.sync()
    before = time.clock_gettime_ns(clock)
    gpu.submit(commands)
    process.sync()
    return time.clock_gettime_ns(clock) - before


def processor_ns(gpu: Gpu, pipeline: Pipeline, turns: list[int], scale: int = 1) -> float:
    """What the loops add.  A scale makes short ones long enough to measure."""
    submit(gpu, pipeline, [1, 1, 1])
    groups = scale * GROUPS
    rounds = (
        submit(gpu, pipeline, turns, groups) - submit(gpu, pipeline, [0, 0, 0], groups)
        for _ in range(ROUNDS)
    )
    return statistics.median(rounds) / scale


def show(what: str, figures: list[float], truth: list[float]) -> None:
    shares = [figure / sum(figures) for figure in figures]
    errors = [share * sum(truth) / true - 1 for share, true in zip(shares, truth, strict=True)]
    columns = "".join(f"{s:8.2%} ({e:+4.0%})" for s, e in zip(shares, errors, strict=True))
    print(f"#   {what:18}{columns}   total {sum(figures) / sum(truth):.2f}", flush=True)


def study_time(case: Case, apart: list[Shader], turns: list[int], truth: list[float]) -> None:
    gpu, pipelines = start(case, "time", apart)
    for n, pipeline in enumerate(pipelines):
        # Processor time is taken with warm caches too.
        gpu.bind(pipeline)
        gpu.dispatch(push=[turns[0]] * 3)
        with gpu.label(str(n)):
            gpu.dispatch(push=turns)
    commands = gpu.finish()
    for _ in range(FRAMES):
        with gpu.frame():
            gpu.submit(commands)
    gpu.exit()

    labels = [[frame["labels"][n] for frame in gpu.expect.records("frame")] for n in "012"]
    show("time, median frame", [GROUPS * statistics.median(times) for times in labels], truth)
    show("time, all frames", [GROUPS * statistics.mean(times) for times in labels], truth)


def study_lines(case: Case, together: Shader, turns: list[int], truth: list[float]) -> None:
    gpu, (pipeline,) = start(case, "lines", [together])
    cost = processor_ns(gpu, pipeline, turns)
    gpu.exit()

    lines = gpu.expect.records("line")
    pieces = [[line for line in lines if line["source"].endswith(f"// {n}")] for n in range(3)]
    show("lines", [sum(line["cycles"] for line in piece) / ROUNDS for piece in pieces], truth)
    uncertainty = sum(line["uncertainty"] for piece in pieces for line in piece) / ROUNDS

    print(
        f"#   lines are uncertain by {uncertainty / sum(truth):.2f},"
        f" and take {cost / sum(truth):.1f} times as long"
    )


def study_other_frames(case: Case, together: Shader, turns: list[int]) -> None:
    off, (plain,) = start(case, None, [together])
    on, (instrumented,) = start(case, "lines", [together], frames="9:1")
    ratios = [submit(on, instrumented, turns) / submit(off, plain, turns) for _ in range(ROUNDS)]
    print(f"#   frames that are left out take {statistics.median(ratios):.2f} times as long")


def test(case: Case) -> None:
    for name, (body, unit) in WORK.items():
        print(f"# {name}: shares, their relative errors, and the total against that when off")
        turns = [unit * factor for factor in FACTORS]
        apart = [shader(body, [n]) for n in range(3)]
        gpu, pipelines = start(case, None, apart)
        truth = [processor_ns(gpu, pipelines[n], turns, 100 // FACTORS[n]) for n in range(3)]
        gpu.exit()

        show("off", truth, truth)
        study_time(case, apart, turns, truth)
        study_lines(case, shader(body, [0, 1, 2]), turns, truth)
        study_other_frames(case, shader(body, [0, 1, 2]), turns)
