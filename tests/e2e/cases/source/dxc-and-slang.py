# SPDX-License-Identifier: MIT
"""The debug forms of other compilers give the file, line, column and text."""

from harness import Case, Shader

MODULE = """
OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%info = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "kernels/clear.src"
%other = OpString "kernels/other.src"
{strings}
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%n0 = OpConstant %uint 0
%n1 = OpConstant %uint 1
%n3 = OpConstant %uint 3
%n5 = OpConstant %uint 5
%n11 = OpConstant %uint 11
%words = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %words
%data_ptr = OpTypePointer StorageBuffer %Data
%word_ptr = OpTypePointer StorageBuffer %uint
%data = OpVariable %data_ptr StorageBuffer
{sources}
%main = OpFunction %void None %fn
%entry = OpLabel
%word = OpAccessChain %word_ptr %data %n0 %n3
{position}
OpStore %word %n1
OpReturn
OpFunctionEnd
"""
# The text comes in two parts, split within the faulty line, and with CRLF line ends.
HEAD, TAIL = '"void main()\r\n{\r\n    data[3]"', '" = 1;\r\n}\r\n"'
NON_SEMANTIC = {
    "strings": f'%none = OpString "wrong"\n%head = OpString {HEAD}\n%tail = OpString {TAIL}',
    "sources": """
%other_source = OpExtInst %void %info DebugSource %other %none
%source = OpExtInst %void %info DebugSource %file %head
%more = OpExtInst %void %info DebugSourceContinued %tail
%unit = OpExtInst %void %info DebugCompilationUnit %n1 %n5 %source %n5
""",
    "position": """
%scope = OpExtInst %void %info DebugScope %unit
%line = OpExtInst %void %info DebugLine %source %n3 %n3 %n5 %n11
""",
}
FORMS = {
    "dxc -Zi": {
        "strings": f"""
OpSource HLSL 600 %file {HEAD}
OpSourceContinued {TAIL}
OpSource HLSL 600 %other "wrong"
""",
        "sources": "",
        "position": "OpLine %file 3 5",
    },
    "dxc -fspv-debug=vulkan-with-source": NON_SEMANTIC,
    # Slang also writes an OpSource, with neither file nor text.
    "slangc -g": NON_SEMANTIC | {"strings": NON_SEMANTIC["strings"] + "\nOpSource Unknown 1"},
}


def test(case: Case) -> None:
    gpu = case.start()
    for name, form in FORMS.items():
        gpu.use(
            Shader("clear.comp.spvasm", MODULE.format(**form)),
            bindings=[gpu.buffer("data", [0])],
            name=name,
        )
        gpu.dispatch()
        gpu.submit()
        gpu.expect.error(
            "buffer-bounds",
            pipeline=name,
            file="kernels/clear.src",
            line=3,
            column=5,
            source="data[3] = 1;",
        )

    # DXVK names a file, and gives no lines.
    gpu = case.start()
    form = {"strings": "OpSource Unknown 0 %file", "sources": "", "position": ""}
    gpu.use(Shader("clear.comp.spvasm", MODULE.format(**form)), bindings=[gpu.buffer("data", [0])])
    gpu.dispatch()
    gpu.submit()
    gpu.expect.error("buffer-bounds", name="*clear.src")
