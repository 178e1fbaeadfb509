# SPDX-License-Identifier: MIT
"""A bug in HLSL has its file, line, text and entry point."""

from dataclasses import replace

from harness import Case, Shader

SCATTER = Shader(
    "scatter.comp.hlsl",
    """
[[vk::binding(0)]] RWStructuredBuffer<uint> bins;
#include "bins.hlsli"

[numthreads(4, 1, 1)]
void CSMain(uint3 id : SV_DispatchThreadID)
{
   bins[id.x] = Previous(id.x);
}
""",
    entry="CSMain",
    includes={"bins.hlsli": "uint Previous(uint bin)\n{\n   return bins[bin - 1];\n}\n"},
)


def test(case: Case) -> None:
    for options in {"debug": "-g"}, {"debug": "-gVS"}, {"debug": "-g", "optimize": True}:
        gpu = case.start()
        gpu.use(replace(SCATTER, **options), bindings=[gpu.buffer("bins", [0] * 3)])
        gpu.dispatch()
        gpu.submit()

        gpu.expect.error("buffer-bounds", at="return bins", entry="CSMain", invocation=[0, 0, 0])
        gpu.expect.error("buffer-bounds", at="bins[id.x] =", entry="CSMain", invocation=[3, 0, 0])
