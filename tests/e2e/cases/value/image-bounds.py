# SPDX-License-Identifier: MIT
"""The last texel, level, layer and sample are silent.  One further is reported, and blocked."""

from harness import Array, Case, Format, Shader
from harness.resources import View

TEXELS = Shader(
    "texels.comp",
    """
layout(push_constant) uniform Push { ivec3 place; int level, plane, which; };
layout(binding = 0) buffer Out { uint r[]; };
layout(binding = 1) uniform usampler2DArray stacks[];
layout(binding = 2) uniform usampler2DMS samples;
layout(binding = 3, r32ui) uniform uimage2D target;
void main() {
   r[0] = texelFetchOffset(stacks[which], place, level, ivec2(1, 0)).x;
   r[1] = texelFetch(samples, ivec2(1), plane).x;
   imageStore(target, place.yy, uvec4(place.y + 1));
}
""",
)

SOLIDS = Shader(
    "solids.comp",
    """
layout(push_constant) uniform Push { int beyond; };
layout(binding = 0, r32ui) uniform uimageCube cube;
layout(binding = 1, r32ui) uniform uimageCubeArray cubes;
layout(binding = 2) uniform usampler3D volume;
void main() {
   uint value = texelFetch(volume, ivec3(0, 0, 1 + beyond), 1).x;
   value += imageLoad(cube, ivec3(1, 1, 5 + beyond)).x;
   imageAtomicAdd(cubes, ivec3(1, 1, 11 + beyond), value);
}
""",
)

# place, level and plane; then the access that fails, its axis, index and limit.
PUSHES = [
    ([6, 1, 2, 0, 3], None),
    ([0, 1, 0, 2, 0], None),
    ([-1, 0, 0, 0, 0], None),
    ([1, 0, 0, 2, 0], ("stacks[which]", "x = 2 of stacks is outside * a width of 2", 2, 2)),
    ([-2, 0, 0, 0, 0], ("stacks[which]", "x = -1 *", -1, 8)),
    ([0, 0, 3, 0, 0], ("stacks[which]", "layer 3 *", 3, 3)),
    ([9, 0, 0, 3, 0], ("stacks[which]", "level 3 *", 3, 3)),
    ([0, 0, 0, 0, 4], ("(samples,", "sample 4 *", 4, 4)),
    ([0, 2, 0, 0, 0], ("(target,", "x = 2 *", 2, 2)),
]


def test(case: Case) -> None:
    for words, features, kind in [
        ("1,image-bounds", [], "error"),
        ("image-bounds", ["robustImageAccess"], None),
        ("image-bounds,strict", ["robustImageAccess"], "warning"),
    ]:
        gpu = case.start(*features, words=words)
        sampler, uint = gpu.sampler(), Format.R32_UINT
        stack = gpu.image("stack", [7], uint, side=8, arrayed=True, levels=3, layers=3)
        samples = gpu.image("samples", [9], Format.RGBA8_UINT, samples=4)
        target, results = gpu.image("target", [0], uint), gpu.buffer("results", [0, 0])
        images = [Array([stack.combined(sampler)]), samples.combined(sampler), target.storage()]
        gpu.use(TEXELS, bindings=[results, *images])

        for push, fault in PUSHES:
            with gpu.label(str(push)):
                gpu.dispatch(push=[*push, 0])
            gpu.submit()
            at, where, index, limit = fault or ("", "", 0, 0)
            if kind == "error":
                results.expect([0 if "stacks" in at else 7, 0 if "samples" in at else 9])
            if kind and fault:
                # Vulkan defines a store outside an image, whatever the features.
                severity = "warning" if "target" in at else kind
                figures = {"message": f"* at {where}*", "index": index, "limit": limit}
                gpu.expect.record(
                    severity, check="image-bounds", at=at, labels=[str(push)], **figures
                )
        gpu.pixels(target).expect([1, 0, 0, 2])

        # A descriptor that does not exist is not asked for its size.
        if kind == "error":
            gpu.expect.warning(
                binding=3, resource={"name": "target"}, message="*; Vulkan discards such a store"
            )
            gpu.dispatch(push=[0, 0, 0, 0, 0, 1 << 24])
            gpu.submit()
            gpu.expect.error("descriptor-index", at="stacks[which]")

    gpu = case.start(words="image-bounds")
    cube = gpu.image("cube", format=uint, layers=6, view=View.CUBE)
    cubes = gpu.image("cubes", format=uint, layers=12, view=View.CUBE_ARRAY)
    volume = gpu.image("volume", format=uint, levels=2, layers=5, view=View.VOLUME)
    gpu.use(SOLIDS, bindings=[cube.storage(), cubes.storage(), volume.combined(gpu.sampler())])
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()
    for at, limit in ("(cube,", 6), ("(cubes,", 12), ("(volume,", 2):
        gpu.expect.error("image-bounds", at=at, index=limit, limit=limit, command_index=1)
