# SPDX-License-Identifier: MIT
"""A cooperative matrix writes and reads its rows of workgroup memory, and not the gaps."""

from harness import Case, Shader, between

STAGED = Shader(
    "staged.comp",
    """
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SIDE = 16;
layout(push_constant) uniform Push { uint stride, poke; };
layout(binding = 0) buffer Out { float tiles[]; };
shared float stage[2 * SIDE * SIDE];
#define Tile coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>
void main() {
   Tile tile = Tile(1);
   coopMatStore(tile, stage, 0, 2 * SIDE, gl_CooperativeMatrixLayoutRowMajor);
   if (gl_LocalInvocationIndex == 0) stage[poke] = 1;
   barrier();
   coopMatLoad(tile, stage, 0, stride, gl_CooperativeMatrixLayoutRowMajor);
   coopMatStore(tile, tiles, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("cooperativeMatrix", words="all")
    side = gpu.limits["cooperativeMatrixSide"]
    tiles = gpu.buffer("tiles", [0] * side * side)
    gpu.use(STAGED, bindings=[tiles], constants={0: gpu.limits["subgroupSize"], 1: side})
    for arguments in (side, side), (2 * side, side - 1), (2 * side, side):
        gpu.dispatch(push=arguments)
    gpu.submit()

    gpu.expect.warning(check="uninit-shared", at="coopMatLoad", command_index=0)
    gpu.expect.error("shared-race", command_index=1, offset=4 * (side - 1), n=between(1, 2))
    tiles.expect([1.0] * side * side)
