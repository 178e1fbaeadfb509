# SPDX-License-Identifier: MIT
"""A million faults in one dispatch make one record, and do not hide a single fault beside them."""

from harness import Case, Shader, between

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

    # A slow device's first faults are written while it still counts.
    (storm,) = gpu.expect.error("buffer-bounds", at="items[i] = i", count=between(1, 2**20))
    assert storm["count"] == 2**20 or storm["unfinished"], storm
    gpu.expect.error("buffer-bounds", at="atomicOr", count=1, invocation=[2**20, 0, 0])
    data.expect([*range(64)] + [0] * 64)
