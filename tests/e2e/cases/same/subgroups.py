# SPDX-License-Identifier: MIT
"""Checks leave a subgroup converged, around barriers and in branches."""

from harness import Case, Shader

SCAN = Shader(
    "scan.comp",
    """
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint items[]; };
shared uint mirror[64];
void main() {
   uint i = gl_LocalInvocationID.x;
   mirror[63 - i] = subgroupInclusiveAdd(items[i]);
   barrier();
   uint value = mirror[i];
   if (items[i] % 3 == 0)
      value += subgroupAdd(items[i] + 1) * 1000;
   items[i] = value;
}
""",
)


def test(case: Case) -> None:
    for words in None, "1":
        gpu = case.start(words=words)
        data = gpu.buffer("data", range(64))
        gpu.use(SCAN, bindings=[data])
        gpu.dispatch()
        gpu.submit()

        assert data.words()[0] > 1000
        case.expect_same("the sums", data.words())
