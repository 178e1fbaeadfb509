# SPDX-License-Identifier: MIT
"""A storage image has the format that its shader declares, or the texel is undefined."""

from harness import Array, Case, Format, Shader

DECLARE = Shader(
    "declare.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0, rgba8) uniform writeonly image2D declared[2];
layout(binding = 1) uniform writeonly image2D open[2];
void main() {
   imageStore(declared[i], ivec2(0), vec4(1));
   imageStore(open[i], ivec2(1), vec4(1));
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    images = [gpu.image("", format=format).storage() for format in (Format.RGBA8, Format.R32_FLOAT)]
    gpu.use(DECLARE, bindings=[Array(images), Array(images)])
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()
    gpu.expect.warning(
        check="descriptor-mismatch",
        at="declared[i]",
        index=1,
        message="*it is r32_float, and the shader declares r8g8b8a8_unorm",
    )
