# SPDX-License-Identifier: MIT
"""Sites far into a shader, which lavapipe reports at its end, keep their own lanes and values."""

from harness import Case, Shader

LATE = Shader(
    "late.comp",
    """
layout(local_size_x = 16) in;
layout(push_constant) uniform Push { uint far, never; };
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   uint i = gl_LocalInvocationIndex, sum = 0;
"""
    + "".join(f"   sum += items[i + {n}];\n" for n in range(40))
    + """
   if (never != 0)
      sum += items[far + i] + items[i * far] + items[i + 2 * far];
   if (i % 8 == 5)
      sum += items[far];
   if (i == 11)
      sum += items[i + far];
   for (uint n = 0; n < far; n++)
      sum += items[i == 2 && n < 3 ? far : 0];
   items[i == 9 ? far + 1 : 64 + i] = sum + 7;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 80)
    gpu.use(LATE, bindings=[data])
    gpu.dispatch(push=[100, 0])
    gpu.submit()

    bounds = {"check": "buffer-bounds", "limit": 320}
    gpu.expect.error(**bounds, at="items[far]", offset=400, count=2)
    gpu.expect.error(**bounds, at="items[i + far]", offset=444, invocation=[11], count=1)
    gpu.expect.error(**bounds, at="n < 3", offset=400, invocation=[2], count=1)
    gpu.expect.error(**bounds, at="i == 9", offset=404, invocation=[9], count=1)
    data.expect([7] * 9 + [0] + [7] * 6, offset=256)
