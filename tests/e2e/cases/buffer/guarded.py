# SPDX-License-Identifier: MIT
"""An access that the shader's own logic skips is not reported, however wild its index."""

from harness import Case, Shader

GUARDED = Shader(
    "guarded.comp",
    """
layout(local_size_x = 16) in;
layout(push_constant) uniform Push { uint far; };
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   uint i = gl_GlobalInvocationID.x, count = items.length();
   uint sum = far < count ? items[far] : 1;
   if (i < count && items[i] == 7)
      sum += 10;
   for (uint k = count; k < i / 16; k++)
      sum += items[far + k];
   if (i >= count)
      return;
   items[i] = sum;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [7, 0, 7, 0, 7, 7], size=20)
    gpu.use(GUARDED, bindings=[data])
    gpu.dispatch(push=[500_000_000])
    gpu.submit()
    data.expect([11, 1, 11, 1, 11, 7])
