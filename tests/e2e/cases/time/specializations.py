# SPDX-License-Identifier: MIT
"""Each specialization has its own record, whatever pipelines use it, and more work takes longer."""

from harness import Case, Shader

CHURN = Shader(
    "churn.comp",
    """
layout(local_size_x = 32) in;
layout(constant_id = 1) const uint ROUNDS = 1;
layout(binding = 0) buffer State { uint states[]; };
void main() {
   uint x = states[gl_GlobalInvocationID.x];
   for (uint k = 0; k < ROUNDS; k++)
      x = (x ^ (x >> 7)) * 2654435761u + k;
   states[gl_GlobalInvocationID.x] = x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="time")
    states = gpu.buffer("states", range(1024))
    for rounds, groups in (50_000, 32), (2, 1), (2, 1):
        pipeline = gpu.use(CHURN, bindings=[states], constants={1: rounds})
        gpu.dispatch(groups)
        gpu.submit()
        pipeline.destroy()
    gpu.exit()

    slow = gpu.expect.time(specialization={"1": 50_000}, invocations=1024, draws=1)
    quick = gpu.expect.time(specialization={"1": 2}, invocations=64, draws=2)
    assert slow[0]["shader"] == quick[0]["shader"]
    assert slow[0]["cycles"] > 2 * quick[0]["cycles"]
