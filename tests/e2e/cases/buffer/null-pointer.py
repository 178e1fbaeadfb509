# SPDX-License-Identifier: MIT
"""An access through a null variable pointer is blocked, and robustness does not excuse it."""

from harness import Case, Shader

# The word at "cell" is added to the second of "data", and then becomes 5.
CHOOSE = """
OpCapability Shader
OpCapability VariablePointers
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data %word %push
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %cells ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%five = OpConstant %uint 5
%cells = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %cells
%Push = OpTypeStruct %uint
%to_data = OpTypePointer StorageBuffer %Data
%to_buffer = OpTypePointer StorageBuffer %uint
%to_shared = OpTypePointer Workgroup %uint
%to_push = OpTypePointer PushConstant %Push
%to_index = OpTypePointer PushConstant %uint
%null = OpConstantNull %to_{kind}
%data = OpVariable %to_data StorageBuffer
%word = OpVariable %to_shared Workgroup
%push = OpVariable %to_push PushConstant
%main = OpFunction %void None %fn
%start = OpLabel
%wanted_at = OpAccessChain %to_index %push %zero
%wanted = OpLoad %uint %wanted_at
%first = OpAccessChain %to_buffer %data %zero %zero
%second = OpAccessChain %to_buffer %data %zero %one
OpStore {good} %one
%is_good = OpINotEqual %bool %wanted %zero
%cell = OpSelect %to_{kind} %is_good {good} %null
%value = OpLoad %uint %cell
%before = OpLoad %uint %second
%sum = OpIAdd %uint %before %value
OpStore %second %sum
OpStore %cell %five
%after = OpLoad %uint {good}
OpStore %first %after
OpReturn
OpFunctionEnd
"""


def test(case: Case) -> None:
    for kind, good, check, features, words in [
        ("buffer", "%first", "buffer-bounds", [], "1"),
        ("buffer", "%first", "buffer-bounds", ["robustBufferAccess"], "1,-strict"),
        ("shared", "%word", "array-bounds", [], "1"),
    ]:
        gpu = case.start(*features, words=words)
        data = gpu.buffer("data", [0, 10])
        gpu.use(Shader("null.comp.spvasm", CHOOSE.format(kind=kind, good=good)), bindings=[data])
        gpu.dispatch(push=[1])
        gpu.submit()
        data.expect([5, 11])

        gpu.dispatch(push=[0])
        gpu.submit()
        data.expect([1, 11])
        for access in "load", "store":
            gpu.expect.error(check, access=access, message="*goes through a null pointer")
        gpu.expect.warning(n=int(kind == "shared"), message="*cannot be instrumented")
