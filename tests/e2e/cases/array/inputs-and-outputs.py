# SPDX-License-Identifier: MIT
"""Arrays of varyings are checked where they are written and where they are read."""

from harness import Case, Shader

SEND = Shader(
    "send.vert",
    """
layout(push_constant) uniform Push { uint put, get; };
layout(location = 0) flat out float shades[2];
layout(location = 2) flat out float next;
void main() {
   shades[0] = 0; shades[1] = 1; next = 0.2;
   shades[put] = 1;
   gl_Position = vec4(vec2(gl_VertexIndex == 1, gl_VertexIndex == 2) * 4 - 1, 0, 1);
}
""",
)
RECEIVE = Shader(
    "receive.frag",
    """
layout(push_constant) uniform Push { uint put, get; };
layout(location = 0) flat in float shades[2];
layout(location = 2) flat in float next;
layout(location = 0) out vec4 color;
void main() {
   color = vec4(shades[get], next, 0, 0);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(SEND, RECEIVE)
    for put, get, pixel in (1, 1, 0x33FF), (2, 0, 0x3300), (0, 2, 0x3300):
        gpu.draw(push=[put, get])
        gpu.submit()
        gpu.pixels().expect([pixel] * 16)

    gpu.expect.error("array-bounds", at="shades[put]", stage="vertex", index=2, limit=2)
    gpu.expect.error("array-bounds", at="shades[get]", stage="fragment", index=2, limit=2, count=16)
