# SPDX-License-Identifier: MIT
"""A tessellation shader's inputs end with the patch, whatever length they declare."""

from harness import Case, Shader
from harness.stock import COVER, PAINT, WHITE

CONTROL = Shader(
    "patch.tesc",
    """
layout(vertices = 4) out;
layout(push_constant) uniform Push { uint control, evaluation; };
void main() {
   float w = gl_in[control].gl_Position.w;
   gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID % 3].gl_Position;
   gl_TessLevelOuter[gl_InvocationID] = w == (control < 3 ? 1 : 0) ? 1 : 0;
   gl_TessLevelInner[0] = 1;
}
""",
)
EVALUATE = Shader(
    "patch.tese",
    """
layout(triangles) in;
layout(push_constant) uniform Push { uint control, evaluation; };
void main() {
   mat3x4 corners = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position);
   gl_Position = corners * gl_TessCoord;
   if (gl_in[evaluation].gl_Position.w != (evaluation < 4 ? 1 : 0))
      gl_Position = vec4(0);
   if (control == 3)
      gl_Position += gl_in[4].gl_Position;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("tessellationShader")
    gpu.use(COVER, CONTROL, EVALUATE, PAINT, topology="patches")
    for push in [2, 3], [3, 4]:
        gpu.draw(3, push=push)
        gpu.submit()
        gpu.pixels().expect([WHITE] * 16)

    gpu.expect.error("array-bounds", at="gl_in[control]", stage="tess_ctrl", index=3, limit=3)
    for at in "gl_in[evaluation]", "gl_in[4]":
        gpu.expect.error("array-bounds", at=at, stage="tess_eval", index=4, limit=4)
