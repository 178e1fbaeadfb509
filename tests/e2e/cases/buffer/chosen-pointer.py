# SPDX-License-Identifier: MIT
"""A pointer that is chosen at run time is checked against its buffer, and stays bad if it was."""

from harness import Case, Shader

CHOOSE = Shader(
    "choose.comp.spvasm",
    """
OpCapability Shader
OpCapability VariablePointers
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %left %right %push
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %cells ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %left DescriptorSet 0
OpDecorate %left Binding 0
OpDecorate %right DescriptorSet 0
OpDecorate %right Binding 1
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%five = OpConstant %uint 5
%cells = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %cells
%Push = OpTypeStruct %uint
%to_data = OpTypePointer StorageBuffer %Data
%to_cell = OpTypePointer StorageBuffer %uint
%to_push = OpTypePointer PushConstant %Push
%to_index = OpTypePointer PushConstant %uint
%left = OpVariable %to_data StorageBuffer
%right = OpVariable %to_data StorageBuffer
%push = OpVariable %to_push PushConstant
%main = OpFunction %void None %fn
%start = OpLabel
%index_at = OpAccessChain %to_index %push %zero
%index = OpLoad %uint %index_at
%in_left = OpAccessChain %to_cell %left %zero %zero
%in_right = OpAccessChain %to_cell %right %zero %index
%is_zero = OpIEqual %bool %index %zero
%cell = OpSelect %to_cell %is_zero %in_left %in_right
OpStore %cell %five
OpReturn
OpFunctionEnd
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    left, right = gpu.buffer("left", [0]), gpu.buffer("right", [0] * 4, size=12)
    gpu.use(CHOOSE, bindings=[left, right])
    for index in 0, 2, 3, 0x40000001:
        gpu.dispatch(push=[index])
    gpu.submit()

    gpu.expect.error("buffer-bounds", offset=12, limit=12, command_index=2)
    gpu.expect.error("buffer-bounds", message="*a huge index", command_index=3)
    left.expect([5])
    right.expect([0, 0, 5, 0])
