# SPDX-License-Identifier: MIT
"""A read of another dispatch's write is a hazard unless the barrier between them is enough."""

from harness import Case, Shader
from harness.barriers import FOR_ARGUMENTS, FOR_SHADERS, ONLY_EXECUTION
from harness.stock import POKE

HAZARD = 72

# Every invocation reads the same word, or one of its own.
COPY = """
layout(local_size_x = 2) in;
layout(binding = 0) readonly restrict buffer In { uint words[]; };
layout(binding = 1) writeonly restrict buffer Out { uint copies[]; };
void main() {
   copies[gl_LocalInvocationIndex] = words[INDEX];
}
"""
READERS = {"a scalar load": "0", "a vector load": "gl_LocalInvocationIndex"}


def conclude(gpu, result, hazard):
    gpu.submit()
    if hazard:
        gpu.exit(HAZARD)
        gpu.expect.executor(f"hazard: {hazard}")
    else:
        result.expect([5])


def test(case: Case) -> None:
    for reader, index in READERS.items():
        for masks, why in (None, "too early"), (ONLY_EXECUTION, "stale"), (FOR_SHADERS, ""):
            gpu = case.start(words=None)
            data, copies = gpu.buffer("data", [0, 0]), gpu.buffer("copies", [0, 0])
            copy = gpu.use(
                Shader("copy.comp", COPY.replace("INDEX", index)), bindings=[data, copies]
            )
            with gpu.barriers(ONLY_EXECUTION):
                gpu.dispatch()
            gpu.use(POKE, bindings=[data])
            with gpu.barriers(masks):
                gpu.dispatch(push=[0])
            gpu.bind(copy)
            gpu.dispatch()
            conclude(gpu, copies, why and f"{reader} reads .* {why}")

    # Only on these chips does the command processor read past L2.
    past_l2 = case.settings.environment["AMDGPU_GPU_ID"] in ("polaris10", "gfx1201")
    unwritten = "from memory" * past_l2
    for masks, why in (None, "too early"), (ONLY_EXECUTION, unwritten), (FOR_ARGUMENTS, ""):
        gpu = case.start(words=None)
        groups, data = gpu.buffer("groups", [0, 1, 1]), gpu.buffer("data", [0])
        gpu.use(POKE, bindings=[groups])
        with gpu.barriers(masks):
            gpu.dispatch(push=[0])
        gpu.use(POKE, bindings=[data])
        gpu.dispatch_indirect(groups, push=[0])
        conclude(gpu, data, why and f"the command processor reads .* {why}")
