# SPDX-License-Identifier: MIT
"""Seventy sites in one loop, and seventy in one branch, each report values of their own."""

from harness import Case, Shader

SITES = 70
STORES = {
    place: "\n".join(f"items[base + {first + n}] = {place};" for n in range(SITES))
    for place, first in (("turn", 100), ("lane", 200))
}
CROWDED = Shader(
    "crowded.comp",
    f"""
layout(local_size_x = 4) in;
layout(push_constant) uniform Push {{ uint turns; }};
layout(binding = 0) buffer Data {{ uint items[]; }};
void main() {{
   uint lane = gl_LocalInvocationID.x;
   for (uint turn = 0; turn < turns; turn++) {{
      uint base = turn == 1 && lane == 2 ? 1000 : 0;
      {STORES["turn"]}
   }}
   if (lane % 2 == 1) {{
      uint base = lane == 3 ? 2000 : 0;
      {STORES["lane"]}
   }}
}}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 300)
    gpu.use(CROWDED, bindings=[data])
    gpu.dispatch(push=[3])
    gpu.submit()

    for first, base, lane in (100, 1000, 2), (200, 2000, 3):
        for index in range(first, first + SITES):
            gpu.expect.error(
                "buffer-bounds",
                at=f"base + {index}]",
                offset=4 * (base + index),
                invocation=[lane],
                count=1,
            )
    data.expect([2] * SITES + [0] * (100 - SITES) + [1] * SITES, offset=400)
