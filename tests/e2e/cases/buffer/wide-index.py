# SPDX-License-Identifier: MIT
"""A 64-bit index is judged on all its bits."""

from harness import U64, Case, Shader

WIDE = Shader(
    "wide.comp.spvasm",
    """
OpCapability Shader
OpCapability Int64
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data %push
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%zero = OpConstant %uint 0
%five = OpConstant %uint 5
%words = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %words
%Push = OpTypeStruct %ulong
%data_ptr = OpTypePointer StorageBuffer %Data
%word_ptr = OpTypePointer StorageBuffer %uint
%push_ptr = OpTypePointer PushConstant %Push
%index_ptr = OpTypePointer PushConstant %ulong
%data = OpVariable %data_ptr StorageBuffer
%push = OpVariable %push_ptr PushConstant
%main = OpFunction %void None %fn
%entry = OpLabel
%index_at = OpAccessChain %index_ptr %push %zero
%index = OpLoad %ulong %index_at
%word = OpAccessChain %word_ptr %data %zero %index
OpStore %word %five
OpReturn
OpFunctionEnd
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0] * 4)
    gpu.use(WIDE, bindings=[data])
    gpu.dispatch(push=[U64(3)])
    gpu.dispatch(push=[U64(2**32 + 1)])
    gpu.submit()

    gpu.expect.error("buffer-bounds", access="store", limit=16, command_index=1)
    data.expect([0, 0, 0, 5])
