# SPDX-License-Identifier: MIT
"""A cooperative matrix's offset and stride are multiples of 16 bytes, or of a shorter row."""

from harness import Case, Shader

MOVE = Shader(
    "move.comp",
    """
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SIDE = 16;
layout(push_constant) uniform Push { uint from, stride; };
layout(binding = 0) buffer Data { float data[]; };
void main() {
   coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator> tile;
   coopMatLoad(tile, data, from, stride, gl_CooperativeMatrixLayoutRowMajor);
   coopMatStore(tile, data, 512, SIDE, gl_CooperativeMatrixLayoutRowMajor);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("cooperativeMatrix")
    constants = {0: gpu.limits["subgroupSize"], 1: gpu.limits["cooperativeMatrixSide"]}
    gpu.use(MOVE, bindings=[gpu.buffer("data", [0] * 1024)], constants=constants)
    for push in [4, 20], [2, 20], [4, 18]:
        gpu.dispatch(push=push)
    gpu.submit()
    for command, message in (1, "*starts at byte 8, * of 16"), (2, "*stride of 72 bytes, * of 16"):
        gpu.expect.error(
            "address-alignment", at="coopMatLoad", message=message, command_index=command
        )
