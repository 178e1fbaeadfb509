# SPDX-License-Identifier: MIT
"""The pipelines that generated commands bind are checked and timed, and so is each sequence."""

from harness import Case, Shader

_INDIRECT_BINDABLE = 1 << 38


def counter(name: str, index: str, declaration: str = "") -> Shader:
    return Shader(
        f"{name}.comp",
        f"""
{declaration}
layout(binding = 0) buffer Out {{ uint counts[]; }};
void main() {{
   atomicAdd(counts[{index}], 1);
}}
""",
    )


def test(case: Case) -> None:
    gpu = case.start("deviceGeneratedCommands")
    counts = gpu.buffer("counts", [0] * 4, size=8)
    table = gpu.set(counts)
    shaders = {
        "plain": counter("plain", "0"),
        # Its push constants change where a driver keeps a shader's other arguments.
        "pushed": counter(
            "pushed", "at[gl_WorkGroupID.x]", "layout(push_constant) uniform P { uint at[2]; };"
        ),
        "late": counter("late", "3"),
    }
    plain, pushed, late = (
        gpu.pipeline(shader, sets=[table], flags=_INDIRECT_BINDABLE, name=name)
        for name, shader in shaders.items()
    )
    pipelines = pushed.execution_set(3)
    plain.join(pipelines, 1)

    limit = gpu.limits["maxComputeWorkGroupCount[1]"]
    sequences = [(0, 2, 1), (1, 3, 1), (2, 1, 1), (3, 1, 1), (0, 1, limit + 1), (9, 1, 1)]
    data = gpu.buffer("sequences", [word for item in sequences for word in (*item, 1, 0)])
    gpu.bind(pushed)
    gpu.push([1, 2])
    gpu.generate(data, len(sequences), pipelines, count=gpu.buffer("count", [5]))
    late.join(pipelines, 2)
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="counts[at", offset=8, pipeline="pushed")
    gpu.expect.error("buffer-bounds", at="counts[3]", pipeline="late")
    gpu.expect.error("indirect-args", message="in sequence 3, the index *", index=3, limit=2)
    gpu.expect.error("indirect-args", message="in sequence 4, *", vuid="*Dispatch*-y-00418")
    counts.expect([3, 1, 0, 0])

    gpu.exit()
    gpu.expect.time(name="plain", invocations=3)
    gpu.expect.time(name="pushed", invocations=2)
