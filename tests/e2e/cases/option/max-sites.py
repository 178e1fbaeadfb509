# SPDX-License-Identifier: MIT
"""Raising the limit by one adds one site and keeps the others, so that it can be bisected."""

from harness import Case, Shader, between

THREE = Shader(
    "three.comp",
    """
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   items[1] = 1;
   items[3] = 3;
   items[5] = 5;
}
""",
)

TWICE = Shader(
    "twice.comp.spvasm",
    """
OpCapability Shader
OpCapability VariablePointers
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %first %second
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %cells ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %first DescriptorSet 0
OpDecorate %first Binding 0
OpDecorate %second DescriptorSet 1
OpDecorate %second Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%cells = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %cells
%to_data = OpTypePointer StorageBuffer %Data
%to_cell = OpTypePointer StorageBuffer %uint
%takes_data = OpTypeFunction %void %to_data
%first = OpVariable %to_data StorageBuffer
%second = OpVariable %to_data StorageBuffer
%put = OpFunction %void None %takes_data
%data = OpFunctionParameter %to_data
%body = OpLabel
%cell = OpAccessChain %to_cell %data %zero %one
OpStore %cell %one
OpReturn
OpFunctionEnd
%main = OpFunction %void None %fn
%start = OpLabel
%a = OpFunctionCall %void %put %first
%b = OpFunctionCall %void %put %second
OpReturn
OpFunctionEnd
""",
)


def test(case: Case) -> None:
    lines: set[int] = set()
    for limit in range(5):
        gpu = case.start(words="buffer-bounds", env={"MESA_GPU_AV_MAX_SITES": str(limit)})
        gpu.use(THREE, bindings=[gpu.buffer("data", [0] * 6, size=4)])
        gpu.dispatch()
        gpu.submit()
        gpu.exit()

        found = {error["line"] for error in gpu.expect.error("buffer-bounds", n=min(limit, 3))}
        gpu.expect.summary(sites=min(limit, 3), shaders=between(min(limit, 1), 1))
        assert lines <= found
        lines = found

    # The limit does not part the copies of a function, though each reads another set.
    gpu = case.start(words="checks", env={"MESA_GPU_AV_MAX_SITES": "1"})
    first, second = gpu.buffer("first", [0] * 2), gpu.buffer("second", [0] * 2, size=4)
    gpu.use(TWICE, sets=[gpu.set(first), gpu.set(second)])
    gpu.dispatch()
    gpu.submit()
    gpu.expect.error("buffer-bounds", set=1, offset=4)
    first.expect([0, 1])
    second.expect([0, 0])
