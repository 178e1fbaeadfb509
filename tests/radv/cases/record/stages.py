# SPDX-License-Identifier: MIT
"""Each draw gives its own record to every hardware stage, in every form of pipeline."""

from harness import Case, Shader
from harness.shim import Card
from harness.stock import COVER, PAINT

CONTROL = Shader(
    "patch.tesc",
    """
layout(vertices = 3) out;
void main() {
   gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
   gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[0] = 1;
}
""",
)
EVALUATE = Shader(
    "patch.tese",
    "layout(triangles) in;\nvoid main() { gl_Position = gl_in[0].gl_Position * gl_TessCoord.x; }",
)
EMIT = Shader(
    "emit.geom",
    """
layout(triangles) in;
layout(points, max_vertices = 1) out;
void main() {
   gl_Position = gl_in[1].gl_Position;
   EmitVertex();
}
""",
)


def test(case: Case) -> None:
    card = Card(case, "tessellationShader", "graphicsPipelineLibrary", "shaderObject")
    gpu, merges = card.gpu, card.chip != "polaris10"
    arguments = gpu.buffer("arguments", [3, 1, 0, 0] * 2)

    for form in "pipeline", "libraries", "optimized libraries", "objects", "linked objects":
        for shaders, topology, hardware_stages in [
            ([COVER, PAINT], "triangles", 2),
            ([COVER, CONTROL, EVALUATE, EMIT, PAINT], "patches", 3 if merges else 5),
        ]:
            gpu.use(*shaders, topology=topology, form=form)
            with gpu.one_pass():
                gpu.draw()
                gpu.draw()
                gpu.draw_indirect(arguments, draws=2)
            draws = [item for item in card.launches(gpu.finish()) if "DRAW" in item.packet]

            assert [len(draw.records) for draw in draws] == [hardware_stages] * 3, (form, draws)
            assert [draw.record.command for draw in draws] == [0, 1, 2]
            assert len({draw.record.address for draw in draws}) == 3
