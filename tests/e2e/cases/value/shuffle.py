# SPDX-License-Identifier: MIT
"""A shuffle or a broadcast must name an invocation that is there and active."""

from harness import Case, Shader

SHUFFLE = Shader(
    "shuffle.comp",
    """
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { uint last, running; };
layout(binding = 0) buffer Out { uint r[]; };
void main() {
   uint i = gl_SubgroupInvocationID;
   r[i] = subgroupShuffle(i * i, i == 0 ? last : i);
   uint spare = subgroupShuffle(i * 3, i + 1);
   r[4 + i] = i < 3 ? spare : 0;
   if (i < running)
      r[8 + i] = subgroupBroadcast(i * 5, 2);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="undefined-op")
    gpu.use(SHUFFLE, bindings=[gpu.buffer("results", [0] * 12)])
    gpu.dispatch(push=[3, 3])
    gpu.dispatch(push=[4, 2])
    gpu.submit()
    for at, lane in ("last : i", 4), ("subgroupBroadcast", 2):
        message = f"*from invocation {lane} of the subgroup*"
        gpu.expect.warning(check="undefined-op", at=at, message=message, command_index=1)
