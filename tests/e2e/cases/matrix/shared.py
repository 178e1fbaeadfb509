# SPDX-License-Identifier: MIT
"""In shared memory, a cooperative matrix must fit in its array."""

from harness import Case, Shader

STAGED = Shader(
    "staged.comp",
    """
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SIDE = 16;
layout(push_constant) uniform Push { uint put, get, stride, answer; };
layout(binding = 0) buffer Out { float tiles[]; };
shared float stage[SIDE * SIDE];
#define Tile coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>
void main() {
   Tile tile = Tile(1);
   coopMatStore(tile, stage, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
   barrier();
   coopMatStore(Tile(2), stage, put, SIDE, gl_CooperativeMatrixLayoutRowMajor);
   barrier();
   coopMatLoad(tile, stage, get, stride, gl_CooperativeMatrixLayoutRowMajor);
   coopMatStore(tile, tiles, answer * SIDE * SIDE, SIDE, gl_CooperativeMatrixLayoutRowMajor);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("cooperativeMatrix")
    side = gpu.limits["cooperativeMatrixSide"]
    area = side * side
    tiles = gpu.buffer("tiles", [9] * 3 * area)
    gpu.use(STAGED, bindings=[tiles], constants={0: gpu.limits["subgroupSize"], 1: side})
    for answer, arguments in enumerate([(0, 0, side), (4, 0, side), (0, 0, side + 4)]):
        gpu.dispatch(push=[*arguments, answer])
    gpu.submit()

    gpu.expect.error("array-bounds", at="Tile(2)", access="store", limit=area, command_index=1)
    gpu.expect.error("array-bounds", at="coopMatLoad", access="load", limit=area, command_index=2)
    tiles.expect([2.0] * area + [1.0] * area + [0] * area)
