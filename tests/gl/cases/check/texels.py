# SPDX-License-Identifier: MIT
"""A fetch past a buffer texture is an error.  Past an image OpenGL defines it: only strict
warns.
"""

from harness.opengl import glsl

FETCH = glsl(
    "fetch.comp",
    """
layout(local_size_x = 1) in;
layout(binding = 0) uniform usamplerBuffer words;
layout(binding = 0, r32ui) uniform uimageBuffer image;
layout(std430, binding = 0) buffer Out { uint fetched, loaded; };
uniform int pick;
void main() {
   fetched = texelFetch(words, pick).x;
   loaded = imageLoad(image, pick).x;
}
""",
)


def test(case):
    for words in "1", "1,-strict":
        gl = case.start_gl(words)
        gl.use(FETCH)
        texture = gl.get("CreateTextures", "GL_TEXTURE_BUFFER", 1)[0]
        gl.TextureBufferRange(texture, "GL_R32UI", gl.buffer(range(1, 9), 1), 0, 16)
        gl.BindTextureUnit(0, texture)
        gl.BindImageTexture(0, texture, 0, 0, 0, "GL_READ_ONLY", "GL_R32UI")
        out = gl.buffer([9, 9])

        gl.dispatch(pick=3)
        assert gl.read(out, 2) == [4, 4]
        gl.dispatch(pick=4)
        assert gl.read(out, 2) == [0, 0]
        gl.expect.error("texel-bounds", at="texelFetch", index=4, limit=4, command_index=1)
        gl.expect.warning(n=int(words == "1"), check="texel-bounds", at="imageLoad", index=4)

        # Without a buffer, a buffer texture has no texels.
        gl.TextureBuffer(texture, "GL_R32UI", 0)
        gl.BindImageTexture(0, texture, 0, 0, 0, "GL_READ_WRITE", "GL_R32UI")
        gl.dispatch(pick=0)
        assert gl.read(out, 2) == [0, 0]
        gl.expect.error("texel-bounds", at="texelFetch", index=0, limit=0)
        gl.expect.warning(n=int(words == "1"), check="texel-bounds", at="imageLoad", limit=0)
