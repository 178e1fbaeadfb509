# SPDX-License-Identifier: MIT
"""As in an engine's modules: the source has no name, and a debug instruction comes before a phi."""

from harness import ABSENT, Case, Shader

TEXT = "void main() {\nword = 7;\n}\n"
MODULE = Shader(
    "made.comp.spvasm",
    f"""
OpCapability Shader
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data
OpExecutionMode %main LocalSize 1 1 1
%name = OpString ""
%text = OpString "{TEXT}"
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%seven = OpConstant %uint 7
%Data = OpTypeStruct %uint
%data_pointer = OpTypePointer StorageBuffer %Data
%word_pointer = OpTypePointer StorageBuffer %uint
%data = OpVariable %data_pointer StorageBuffer
%source = OpExtInst %void %debug DebugSource %name %text
%main = OpFunction %void None %function
%first = OpLabel
OpBranch %second
%second = OpLabel
%line = OpExtInst %void %debug DebugLine %source %two %two %zero %zero
%value = OpPhi %uint %seven %first
%word = OpAccessChain %word_pointer %data %zero
OpStore %word %value
OpReturn
OpFunctionEnd
""",
    validate=False,
)


def test(case: Case) -> None:
    gpu = case.start(words="counts")
    data = gpu.buffer("data", [0])
    gpu.use(MODULE, bindings=[data])
    gpu.dispatch()
    gpu.submit()
    data.expect([7])
    gpu.exit()

    gpu.expect.time(sources={"": TEXT})
    gpu.expect.record("line", file=ABSENT, line=2, source="word = 7;", hits=1, stores=1)
