# SPDX-License-Identifier: MIT
"""Invocations race on shared bytes, but for barriers, atomics and stores of equal values."""

from harness import Case, Shader, between

RACES = Shader(
    "races.comp",
    """
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { uint mode; };
layout(binding = 0) buffer Data { uint words[]; };
layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
layout(binding = 1) buffer Out { uint r[]; };
void main() {
   uint i = gl_GlobalInvocationID.x;
   if (mode == 0) {
      words[i] = words[i] + words[8];
      bytes[36 + i] = uint8_t(i);
      atomicAdd(words[11], i);
      words[12] = 7;
   } else if (mode == 1) {
      words[i / 2] = i;
   } else if (mode == 2) {
      bytes[i / 2] = uint8_t(i + 1);
   } else {
      words[i] = 2 * i;
      memoryBarrierBuffer();
      barrier();
      r[i] = words[i ^ (mode - 2)];
   }
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="memory-race")
    data = gpu.buffer("data", [0] * 16)
    gpu.use(RACES, bindings=[data, gpu.buffer("results", [0] * 8)])
    for mode in 0, 1, 2, 2 + 3:
        gpu.dispatch(2, push=[mode])
    gpu.submit()

    for at, command in ("words[i / 2]", 1), ("bytes[i / 2]", 2):
        gpu.expect.warning(
            check="memory-race",
            at=at,
            message="store at offset * races with another invocation's store",
            resource={"name": "data"},
            command_index=command,
            other={"access": "store", "line": gpu.expect.position(at)["line"]},
        )

    # barrier() orders nothing between workgroups.  Whichever comes second finds the race.
    gpu.dispatch(2, push=[2 + 4])
    gpu.submit()
    gpu.expect.warning(
        check="memory-race", message="* another invocation's *", command_index=0, n=between(1, 2)
    )
