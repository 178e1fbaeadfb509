# SPDX-License-Identifier: MIT
"""A barrier that some invocations or subgroups miss is reported.  A uniform branch is silent."""

from harness import Case, Shader

WAIT = Shader(
    "wait.comp",
    """
layout(local_size_x = 65, local_size_y = 2) in;
layout(push_constant) uniform Push { uint staying, in_first, longer; };
layout(binding = 0) buffer Out { uint active_counts[]; };
void wait() { barrier(); }
void main() {
   uint i = gl_LocalInvocationIndex;
   if (i >= staying || gl_WorkGroupID.x == 1)
      return;
   barrier(); // after return
   if (staying < 130)
      return;
   if (i < in_first) wait(); else wait();
   for (uint k = 0; k < 3 + uint(i < longer); k++)
      barrier(); // in a loop
   active_counts[i] = uint(subgroupAdd(1) == gl_SubgroupSize);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="barrier-divergence")
    full = gpu.buffer("full", [0] * 130)
    gpu.use(WAIT, bindings=[full])
    for arguments in (130, 0, 0), (130, 130, 130), (0, 0, 0):
        gpu.dispatch(3, push=arguments)
    gpu.submit()
    full.expect([1] * 128 + [0] * 2)
    gpu.expect.record("error", n=0)

    for arguments in (129, 0, 0), (64, 0, 0), (130, 64, 0), (130, 0, 64):
        gpu.dispatch(push=arguments)
    gpu.submit()

    for index, at, message in (
        (0, "after return", "only 129 of the workgroup's 130 invocations reach this barrier"),
        (1, "after return", "only 64 of *"),
        (2, "void wait", "only 6[46] of *"),
        (3, "in a loop", "only 64 of *"),
    ):
        gpu.expect.error("barrier-divergence", at=at, command_index=index, message=message)
