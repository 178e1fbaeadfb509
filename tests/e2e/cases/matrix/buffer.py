# SPDX-License-Identifier: MIT
"""A cooperative matrix must fit in its range over its whole strided extent, in either layout."""

from harness import Case, Shader, floats

TRANSPOSE = Shader(
    "transpose.comp",
    """
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SIDE = 16;
layout(push_constant) uniform Push { uint from, to, stride; };
layout(binding = 0) buffer In { float source[]; };
layout(binding = 1) buffer Out { float target[]; };
void main() {
   coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator> tile;
   coopMatLoad(tile, source, from, stride, gl_CooperativeMatrixLayoutRowMajor);
   coopMatStore(tile, target, to, stride, gl_CooperativeMatrixLayoutColumnMajor);
}
""",
)


def test(case: Case) -> None:
    # robustBufferAccess alone does not cover matrices.
    for features in [], ["robustBufferAccess"]:
        transpose(case.start("cooperativeMatrix", *features))


def transpose(gpu) -> None:
    side = gpu.limits["cooperativeMatrixSide"]
    stride = side + 4
    extent = (side - 1) * stride + side  # the last row is not padded to the stride
    source = gpu.buffer("source", floats(extent + 4, 1), size=4 * extent)
    target = gpu.buffer("target", [9] * (extent + 4), size=4 * extent)
    gpu.use(
        TRANSPOSE, bindings=[source, target], constants={0: gpu.limits["subgroupSize"], 1: side}
    )

    gpu.dispatch(push=[0, 4, stride])
    gpu.submit()
    gpu.expect.error("buffer-bounds", at="coopMatStore", access="store", limit=4 * extent)
    target.expect([9] * (extent + 4))

    gpu.dispatch(push=[0, 0, stride])
    gpu.submit()
    target.expect([1.0, 1.0 + stride])
    target.expect([float(extent), 9], offset=4 * extent - 4)

    gpu.dispatch(push=[4, 0, stride])
    gpu.submit()
    for error in gpu.expect.error("buffer-bounds", at="coopMatLoad", access="load", binding=0):
        assert error["offset"] + error["size"] == 4 * (extent + 4)
    target.expect([0, 0])
