# SPDX-License-Identifier: MIT
"""The stages between vertex and fragment are checked and timed, in every form of pipeline."""

from harness import Case, Shader, at_least
from harness.stock import COVER, PAINT, WHITE

DATA = "layout(binding = 0) readonly buffer Data { float biases[]; };"
CONTROL = Shader(
    "patch.tesc",
    DATA
    + """
layout(vertices = 3) out;
void main() {
   gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
   gl_TessLevelOuter[gl_InvocationID] = 1 + biases[gl_InvocationID];
   gl_TessLevelInner[0] = 1;
}
""",
)
EVALUATE = Shader(
    "patch.tese",
    DATA
    + """
layout(triangles) in;
void main() {
   mat3x4 corners = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position);
   gl_Position = corners * gl_TessCoord + biases[3];
}
""",
)
EMIT = Shader(
    "emit.geom",
    DATA
    + """
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() {
   for (int i = 0; i < 3; i++) {
      gl_Position = gl_in[i].gl_Position + biases[2 * i];
      EmitVertex();
   }
}
""",
)


def test(case: Case) -> None:
    for form in "pipeline", "libraries", "objects", "linked objects":
        gpu = case.start(
            "tessellationShader", "geometryShader", "graphicsPipelineLibrary", "shaderObject"
        )
        biases = gpu.buffer("biases", [0.0, 0.0, 50.0, 50.0, 50.0], size=8)
        gpu.use(
            COVER, CONTROL, EVALUATE, EMIT, PAINT, bindings=[biases], topology="patches", form=form
        )
        gpu.draw()
        gpu.submit()
        gpu.pixels().expect([WHITE] * 16)
        gpu.exit()

        gpu.expect.error("buffer-bounds", at="1 + biases", stage="tess_ctrl", offset=8, count=1)
        gpu.expect.error("buffer-bounds", at="biases[3]", stage="tess_eval", offset=12)
        gpu.expect.error("buffer-bounds", at="biases[2 * i]", stage="geometry", offset={8, 16})
        for stage, invocations in ("tess_ctrl", 3), ("tess_eval", at_least(3)), ("geometry", 1):
            gpu.expect.time(stage=stage, invocations=invocations, draws=1)
