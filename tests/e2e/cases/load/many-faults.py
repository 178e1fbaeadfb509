# SPDX-License-Identifier: MIT
"""A million faults in one dispatch make one record, and do not hide a single fault beside them."""

from harness import Case, Shader

STORM = Shader(
    "storm.comp",
    """
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   uint i = gl_GlobalInvocationID.x;
   items[i] = i;
   if (i == 1 << 20)
      atomicOr(items[70], 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 128, size=256)
    gpu.use(STORM, bindings=[data])
    gpu.dispatch(2**14 + 1)
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="items[i] = i", count=2**20)
    gpu.expect.error("buffer-bounds", at="atomicOr", count=1, invocation=[2**20, 0, 0])
    data.expect([*range(64)] + [0] * 64)
