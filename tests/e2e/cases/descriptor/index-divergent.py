# SPDX-License-Identifier: MIT
"""Where the index differs between invocations, only the bad ones are blocked."""

from harness import Array, Case, Format, Shader, between

SPREAD = Shader(
    "spread.comp",
    """
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { uvec2 seen[]; };
layout(binding = 1) buffer In { uint value; } buffers[];
layout(binding = 2) uniform usampler2D images[];
void main() {
   uint i = 7 - gl_LocalInvocationID.x;
   seen[i].x = buffers[nonuniformEXT(i)].value;
   seen[i].y = texelFetch(images[nonuniformEXT(i)], ivec2(0), 0).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    seen, sampler = gpu.buffer("seen", [9] * 16), gpu.sampler()
    buffers = [gpu.buffer("", [10 + n]) for n in range(5)]
    images = [gpu.image("", [20 + n], Format.R32_UINT).combined(sampler) for n in range(7)]
    gpu.use(SPREAD, bindings=[seen, Array(buffers), Array(images)])
    gpu.dispatch()
    gpu.submit()

    gpu.expect.error("descriptor-index", at="seen[i].x", index=between(5, 7), limit=5, count=3)
    gpu.expect.error("descriptor-index", at="seen[i].y", index=7, invocation=[0, 0, 0], count=1)
    seen.expect([10, 20, 11, 21, 12, 22, 13, 23, 14, 24, 0, 25, 0, 26, 0, 0])
