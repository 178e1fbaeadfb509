# SPDX-License-Identifier: MIT
"""A control shader with many sites reports built-in inputs that it uses as indices."""

from harness import Case, Shader
from harness.stock import COVER, PAINT, WHITE

# Enough sites come first for the last two to be reported at the shader's end.
CONTROL = Shader(
    "patch.tesc",
    f"""
layout(vertices = 3) out;
layout(push_constant) uniform Push {{ uint pick; float pair[2], single[1]; }};
layout(binding = 0) readonly buffer Data {{ float zeros[]; }};
void main() {{
   float level = 1 + {" + ".join(f"zeros[pick + {n}]" for n in range(16))};
   level += pair[gl_InvocationID];
   level += single[gl_PrimitiveID];
   gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
   gl_TessLevelOuter[gl_InvocationID] = level;
   gl_TessLevelInner[0] = 1;
}}
""",
)
EVALUATE = Shader(
    "patch.tese",
    """
layout(triangles) in;
void main() {
   mat3x4 corners = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position);
   gl_Position = corners * gl_TessCoord;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("tessellationShader")
    zeros = gpu.buffer("zeros", [0.0] * 16)
    gpu.use(COVER, CONTROL, EVALUATE, PAINT, bindings=[zeros], topology="patches")
    gpu.draw(6, push=[0, 0.0, 0.0, 0.0])
    gpu.submit()

    gpu.pixels().expect([WHITE] * 16)
    gpu.expect.error("array-bounds", at="pair[gl_", stage="tess_ctrl", index=2, count=2)
    gpu.expect.error("array-bounds", at="single[gl_", stage="tess_ctrl", index=1, count=3)
