# SPDX-License-Identifier: MIT
"""Push constants that no command pushed, and inputs that the stage before leaves out."""

from harness import Case, Shader

PUSHED = Shader(
    "pushed.comp",
    """
layout(push_constant) uniform Push { uint first, second; };
layout(binding = 0) buffer Out { uint r[]; };
void main() {
   r[0] = first + 1;
   r[1] = second + 1;
}
""",
)

PART = Shader(
    "part.vert",
    """
layout(location = 0) out vec3 tint;
void main() {
   gl_Position = vec4(vec2(gl_VertexIndex == 1, gl_VertexIndex == 2) * 4 - 1, 0.5, 1);
   tint.rg = vec2(1);
}
""",
)

WHOLE = Shader(
    "whole.frag",
    """
layout(location = 0) in vec3 tint;
layout(location = 0) out vec4 color;
void main() {
   float written = tint.g * 2;
   float missing = tint.b * 3;
   color = vec4(written, missing, tint.z, 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="uninit-local")
    gpu.use(PUSHED, bindings=[gpu.buffer("results", [0] * 2)])
    gpu.dispatch(push=[1])
    gpu.dispatch(push=[1, 2])
    gpu.target()
    gpu.use(PART, WHOLE)
    gpu.draw()
    gpu.submit()
    gpu.expect.warning(at="second + 1", message="*no command has pushed", command_index=0)
    for at in "tint.b", "tint.z":
        gpu.expect.warning(at=at, message="*of tint * the stage before never writes")
