# SPDX-License-Identifier: MIT
"""An index past an array of samplers, images or blocks reaches none of them."""

from harness.opengl import glsl

PICK = glsl(
    "pick.comp",
    """
layout(local_size_x = 1) in;
struct Light { float power; sampler2D shadow; };
layout(binding = 0) uniform sampler2D layers[2];
layout(binding = 0, r32ui) uniform uimage2D targets[2];
layout(std430, binding = 0) buffer Out { uint result[3]; };
layout(std430, binding = 1) buffer Slot { uint value; } slots[2];
layout(std140, binding = 0) uniform Row { uint value; } rows[2];
uniform Light lights[2];
uniform int pick;
void main() {
   result[0] = packUnorm4x8(textureLod(layers[pick], vec2(0), 0));
   result[1] = packUnorm4x8(textureLod(lights[pick].shadow, vec2(0), 0));
   result[2] = rows[pick].value;
   slots[pick].value += 1;
   imageAtomicAdd(targets[pick], ivec2(0), 1);
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(PICK)
    gl.texture(0, 10)
    gl.texture(1, 11)
    images = [gl.texture(2, 0), gl.texture(2, 0)]
    for unit, image in enumerate(images):
        gl.BindImageTexture(unit, image, 0, 0, 0, "GL_READ_WRITE", "GL_R32UI")
    out, slots = gl.buffer([9] * 3), [gl.buffer([0], 1), gl.buffer([0], 2)]
    gl.buffer([20] * 4, 0, "UNIFORM")
    gl.buffer([21] * 4, 1, "UNIFORM")

    gl.dispatch(pick=1)
    assert gl.read(out, 3) == [11, 10, 21]
    gl.expect.record("error", n=0)

    gl.dispatch(pick=2)
    assert gl.read(out, 3) == [0, 0, 0]
    assert [gl.read(slot, 1) for slot in slots] == [[0], [1]]
    texels = [
        gl.get("GetTextureImage", name, 0, "GL_RGBA", "GL_UNSIGNED_BYTE", 4) for name in images
    ]
    assert texels == [[0], [1]]

    for name, access in (
        ("layers", "sample"),
        ("lights", "sample"),
        ("rows", "load"),
        ("targets", "atomic"),
    ):
        fields = {"variable": name, "access": access, "index": 2, "limit": 2}
        gl.expect.error("descriptor-index", at=f"{name}[pick]", **fields)
    gl.expect.error("descriptor-index", n=range(1, 3), at="slots[pick]", index=2, limit=2)
