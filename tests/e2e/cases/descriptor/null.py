# SPDX-License-Identifier: MIT
"""Null descriptors are valid, and have no end to run past.  One word names their uses."""

from harness import Case, Descriptor, Shader, Type

NOTHING = Shader(
    "nothing.comp",
    """
layout(binding = 0) buffer Out { uint seen[4]; };
layout(binding = 1) buffer In { uint words[]; };
layout(binding = 2) uniform usampler2D image;
layout(binding = 3) uniform usamplerBuffer table;
layout(binding = 4, r32ui) uniform uimage2D canvas;
void main() {
   words[50] = 1;
   imageStore(canvas, ivec2(0), uvec4(1));
   seen[0] = words[100];
   seen[1] = textureLod(image, vec2(0), 0).x;
   seen[2] = texelFetch(table, 100).x;
   seen[3] = words.length();
}
""",
)


def test(case: Case) -> None:
    use_nulls(case.start("nullDescriptor", words="all"))

    gpu = case.start("nullDescriptor", words="1,null-descriptor")
    use_nulls(gpu)
    for at in "words[50]", "imageStore", "words[100]", "textureLod", "texelFetch":
        gpu.expect.warning(check="null-descriptor", at=at)


def use_nulls(gpu) -> None:
    seen = gpu.buffer("seen", [9] * 4)
    nulls = [
        Descriptor(Type.STORAGE),
        Descriptor(Type.COMBINED, sampler=gpu.sampler().id),
        Descriptor(Type.UNIFORM_TEXELS),
        Descriptor(Type.STORAGE_IMAGE),
    ]
    gpu.use(NOTHING, bindings=[seen, *nulls])
    gpu.dispatch()
    gpu.submit()
    seen.expect([0] * 4)
