# SPDX-License-Identifier: MIT
"""An image of the wrong view type, numeric format or sample count is reported and not read."""

from harness import Array, Case, Format, Shader

FETCHES = Shader(
    "fetches.comp",
    """
layout(push_constant) uniform Push { uint single, multiple, answer; };
layout(binding = 0) buffer Out { vec2 reds[]; };
layout(binding = 1) uniform sampler2D plain[];
layout(binding = 1) uniform sampler2DMS multisampled[];
void main() {
   reds[answer].x = texelFetch(plain[single], ivec2(0), 0).r;
   reds[answer].y = texelFetch(multisampled[multiple], ivec2(0), 0).r;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    reds, sampler = gpu.buffer("reds", [9] * 8), gpu.sampler()
    images = [
        gpu.image("plain", [1.0]),
        gpu.image("multisampled", [1.0], samples=4),
        gpu.image("layered", [1.0], arrayed=True),
        gpu.image("integers", [1], Format.R32_SINT),
    ]
    gpu.use(
        FETCHES, bindings=[reds, Array([image.combined(sampler) for image in images], partial=True)]
    )
    for answer, indices in enumerate([(0, 1), (1, 0), (2, 1), (3, 1)]):
        gpu.dispatch(push=[*indices, answer])
    gpu.submit()

    for at, index, name, rule in [
        ("plain[single]", 1, "multisampled", "RuntimeSpirv-samples-08725"),
        ("[multiple]", 0, "plain", "RuntimeSpirv-samples-08726"),
        ("plain[single]", 2, "layered", "vkCmdDispatch-viewType-07752"),
        ("plain[single]", 3, "integers", "vkCmdDispatch-format-07753"),
    ]:
        gpu.expect.error(
            "descriptor-mismatch", at=at, index=index, resource={"name": name}, vuid=f"VUID-{rule}"
        )
    reds.expect([1.0, 1.0, 0, 0, 0, 1.0, 0, 1.0])
