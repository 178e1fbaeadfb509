# SPDX-License-Identifier: MIT
"""Without a depth buffer llvmpipe has a rasterizer that rounds differently, and is timed too."""

from harness.opengl import SIDE, glsl

QUAD = glsl(
    "quad.vert",
    """
out vec2 uv;
void main() {
   uv = vec2(gl_VertexID % 2, gl_VertexID / 2);
   gl_Position = vec4(uv * 2 - 1, 0, 1);
}
""",
)
TINT = glsl(
    "tint.frag",
    """
uniform sampler2D image;
in vec2 uv;
out vec4 color;
void main() { color = texture(image, uv) * vec4(0.3, 0.7, 0.9, 0.6); }
""",
)


def test(case):
    for words in None, "1":
        gl = case.start_gl(words)
        gl.FramebufferRenderbuffer("GL_FRAMEBUFFER", "GL_DEPTH_ATTACHMENT", "GL_RENDERBUFFER", 0)
        gl.use(QUAD, TINT)
        texels = [0x01234567 * (i + 3) & 0x7FFFFFFF for i in range(9)]
        gl.TexImage2D(
            "GL_TEXTURE_2D", 0, "GL_RGBA8", 3, 3, 0, "GL_RGBA", "GL_UNSIGNED_BYTE", texels
        )
        gl.TexParameteri("GL_TEXTURE_2D", "GL_TEXTURE_MIN_FILTER", "GL_LINEAR")
        for axis in "ST":
            gl.TexParameteri("GL_TEXTURE_2D", f"GL_TEXTURE_WRAP_{axis}", "GL_CLAMP_TO_EDGE")
        gl.DrawArrays("GL_TRIANGLE_STRIP", 0, 4)
        case.expect_same("pixels", gl.pixels())
    gl.exit()
    gl.expect.time(stage="fragment", invocations=SIDE * SIDE)
