# SPDX-License-Identifier: MIT
"""A store or an atomic past a shared array leaves the arrays around it alone."""

from harness import Case, Shader

TILE = Shader(
    "tile.comp",
    """
layout(local_size_x = 8) in;
layout(push_constant) uniform Push { uint shift; };
layout(binding = 0) buffer Out { uint sums[][8]; };
shared uint before[8], tile[8], after[8];
void main() {
   uint i = gl_LocalInvocationID.x;
   before[i] = 100; tile[i] = 0; after[i] = 100;
   barrier();
   tile[i + shift] = 1;
   barrier();
   atomicAdd(tile[i + shift], 10);
   barrier();
   sums[shift][i] = before[i] + tile[i] + after[i];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    sums = gpu.buffer("sums", [0] * 16)
    gpu.use(TILE, bindings=[sums])
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()

    for at, access in ("shift] = 1", "store"), ("atomicAdd", "atomic"):
        gpu.expect.error(
            "array-bounds", at=at, access=access, index=8, limit=8, invocation=[7, 0, 0], count=1
        )
    sums.expect([211] * 8 + [200] + [211] * 7)
