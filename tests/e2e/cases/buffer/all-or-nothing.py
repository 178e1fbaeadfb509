# SPDX-License-Identifier: MIT
"""A scalar or vector that lacks one byte is blocked whole, in a loop or not, beside accesses of
other sizes that fit.
"""

from harness import Case, Shader

FILL = Shader(
    "fill.comp",
    """
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 0) buffer Quads { uvec4 quads[]; };
layout(binding = 1) uniform Table { uvec4 rows[2]; };
layout(binding = 2) buffer Out { uvec4 sum, second; };
void main() {
   uvec4 total = uvec4(0);
   for (uint i = 0; i < count; i++) {
      quads[i] = uvec4(1);
      words[4 * i + 2] = 2;
      words[4 * i + 3] = 3;
      total += rows[i];
   }
   sum = total;
   second = rows[1];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    for size in 32, 31:
        data, table = gpu.buffer("data", [9] * 8), gpu.buffer("table", [1] * 4 + [4] * 4)
        out = gpu.buffer("out", [9] * 8)
        gpu.use(FILL, bindings=[data.storage(size), table.uniform(size), out])
        gpu.dispatch(push=[2])
        gpu.submit()

        fits = size == 32
        data.expect([1, 1, 2, 3] + ([1, 1, 2, 3] if fits else [9, 9, 2, 9]))
        out.expect([5] * 4 + [4] * 4 if fits else [1] * 4 + [0] * 4)
        for at in "quads[i]", "words[4 * i + 3]", "total += rows[i]", "second = rows[1]":
            gpu.expect.error(n=int(not fits), check="buffer-bounds", at=at, limit=31)
