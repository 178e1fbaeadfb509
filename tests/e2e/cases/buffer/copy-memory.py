# SPDX-License-Identifier: MIT
"""OpCopyMemory is checked at both ends."""

from harness import Case, Shader

COPY = Shader(
    "copy.comp.spvasm",
    """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data %push
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %pair ArrayStride 4
OpDecorate %pairs ArrayStride 8
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec2 = OpTypeVector %uint 2
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%pair = OpTypeArray %uint %two
%pairs = OpTypeRuntimeArray %pair
%Data = OpTypeStruct %pairs
%Push = OpTypeStruct %uvec2
%data_ptr = OpTypePointer StorageBuffer %Data
%pair_ptr = OpTypePointer StorageBuffer %pair
%push_ptr = OpTypePointer PushConstant %Push
%ends_ptr = OpTypePointer PushConstant %uvec2
%data = OpVariable %data_ptr StorageBuffer
%push = OpVariable %push_ptr PushConstant
%main = OpFunction %void None %fn
%entry = OpLabel
%ends_at = OpAccessChain %ends_ptr %push %zero
%ends = OpLoad %uvec2 %ends_at
%from = OpCompositeExtract %uint %ends 0
%to = OpCompositeExtract %uint %ends 1
%source = OpAccessChain %pair_ptr %data %zero %from
%target = OpAccessChain %pair_ptr %data %zero %to
OpCopyMemory %target %source
OpReturn
OpFunctionEnd
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", range(1, 9), size=24)
    gpu.use(COPY, bindings=[data])
    for source, target in (2, 0), (3, 1), (0, 3):
        gpu.dispatch(push=[source, target])
    gpu.submit()

    gpu.expect.error("buffer-bounds", access="load", offset={24, 28}, limit=24, command_index=1)
    gpu.expect.error("buffer-bounds", access="store", offset={24, 28}, limit=24, command_index=2)
    data.expect([5, 6, 0, 0, 5, 6, 7, 8])
