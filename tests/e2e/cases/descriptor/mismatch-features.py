# SPDX-License-Identifier: MIT
"""Atomics and depth comparison need a format that has them."""

from harness import Array, Case, Format, Shader

FEATURES = Shader(
    "features.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { float lit[]; };
layout(binding = 1) uniform sampler2DShadow shadows[2];
layout(binding = 2, r32ui) uniform uimage2D counters[2];
layout(binding = 3, r32ui) uniform uimageBuffer tallies[2];
void main() {
   lit[i] = textureLod(shadows[i], vec3(0.5), 0);
   imageAtomicAdd(counters[i], ivec2(0), 1u);
   imageAtomicAdd(tallies[i], 0, 1u);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    lit, tally = gpu.buffer("lit", [9] * 2), gpu.buffer("tally", [0])
    sampler = gpu.sampler(compare=True)
    shadows = [
        gpu.image("", [1.0], format).combined(sampler) for format in (Format.D32, Format.RGBA8)
    ]
    formats = Format.R32_UINT, Format.RGBA8_UINT
    counters = [gpu.image("", format=format).storage() for format in formats]
    tallies = [tally.texels("", 1, storage=True, format=format) for format in formats]
    gpu.use(
        FEATURES,
        bindings=[lit, *(Array(pair, partial=True) for pair in (shadows, counters, tallies))],
    )
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()

    for at, rule in ("shadows[i]", "06479"), ("counters[i]", "02691"), ("tallies[i]", "07888"):
        gpu.expect.error(
            "descriptor-mismatch", at=at, index=1, vuid=f"VUID-vkCmdDispatch-None-{rule}"
        )
    lit.expect([1.0, 0])
    tally.expect([1])
