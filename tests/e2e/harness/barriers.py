# SPDX-License-Identifier: MIT
"""Narrow barriers: the source's stages and accesses, then the destination's."""

from .gpu import Gpu
from .resources import Buffer
from .shader import Shader

_DRAW_INDIRECT, _COMPUTE = 0x2, 0x800
_INDIRECT_READ, _SHADER_READ, _SHADER_WRITE = 0x1, 0x20, 0x40

ONLY_EXECUTION = (_COMPUTE, 0, _COMPUTE, 0)
FOR_SHADERS = (_COMPUTE, _SHADER_WRITE, _COMPUTE, _SHADER_READ)
FOR_ARGUMENTS = (_COMPUTE, _SHADER_WRITE, _DRAW_INDIRECT, _INDIRECT_READ)

_PEEK = Shader(
    "peek.comp",
    """
layout(local_size_x = 4) in;
layout(binding = 0) readonly restrict buffer In { uint words[]; };
layout(binding = 1) writeonly restrict buffer Out { uint sums[]; };
void main() {
   sums[gl_LocalInvocationIndex] = words[gl_LocalInvocationIndex] + words[0];
}
""",
)
_WRITE = Shader(
    "write.comp",
    """
layout(push_constant) uniform Push { uvec4 values; };
layout(binding = 0) buffer Out { uvec4 arguments; };
void main() {
   arguments = values;
}
""",
)


def fresh_arguments(gpu: Gpu, values: list[int]) -> Buffer:
    """Return four words that a shader writes, while the shaders' caches hold zeros for them."""
    buffer = gpu.buffer("arguments", [0] * 4)
    gpu.use(_PEEK, bindings=[buffer, gpu.buffer("sums", [0] * 4)])
    with gpu.barriers(ONLY_EXECUTION):
        gpu.dispatch()
    gpu.use(_WRITE, bindings=[buffer])
    with gpu.barriers(FOR_ARGUMENTS):
        gpu.dispatch(push=values)
    return buffer
