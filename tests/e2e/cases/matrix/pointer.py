# SPDX-License-Identifier: MIT
"""Through a pointer, a cooperative matrix must fit in one buffer, and be aligned."""

from harness import Case, Shader

FILL = Shader(
    "fill.comp",
    """
#pragma use_vulkan_memory_model
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SIDE = 16;
layout(buffer_reference, buffer_reference_align = 16) buffer Floats { float at[]; };
layout(push_constant) uniform Push { Floats target; uint stride; float value; };
#define Tile coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>
void main() {
   coopMatStore(Tile(value), target.at, 0, stride, gl_CooperativeMatrixLayoutRowMajor);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("cooperativeMatrix")
    side = gpu.limits["cooperativeMatrixSide"]
    stride = 200
    extent = (side - 1) * stride + side
    target = gpu.buffer("target", [0] * (extent + 4), size=4 * extent)
    gpu.use(FILL, constants={0: gpu.limits["subgroupSize"], 1: side})
    gpu.dispatch(push=[target.address(), stride, 1.0])
    gpu.dispatch(push=[target.address(16), stride, 2.0])
    gpu.dispatch(push=[target.address(4), side, 3.0])
    gpu.submit()

    gpu.expect.error(
        "address-bounds", at="coopMatStore", resource={"name": "target"}, command_index=1
    )
    gpu.expect.error(
        "address-alignment",
        vuid="VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986",
        address=target.address(4),
        command_index=2,
    )
    target.expect([1.0 if n < extent and n % stride < side else 0 for n in range(extent + 4)])
