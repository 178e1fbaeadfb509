# SPDX-License-Identifier: MIT
"""Stores, atomics and loads past a storage view are blocked.  Robustness makes them legal."""

from harness import Case, Shader

UPDATE = Shader(
    "update.comp",
    """
layout(push_constant) uniform Push { int texel; };
layout(binding = 0) buffer Out { uvec2 seen[]; };
layout(binding = 1, r32ui) uniform uimageBuffer cells;
void main() {
   imageStore(cells, texel, uvec4(20));
   seen[texel - 2].x = imageAtomicAdd(cells, texel, 3u);
   seen[texel - 2].y = imageLoad(cells, texel).x;
}
""",
)


def test(case: Case) -> None:
    for features, words, kind in [
        ([], "1", "error"),
        (["robustBufferAccess2"], "1,-strict", None),
        (["robustBufferAccess2"], "1", "warning"),
    ]:
        gpu = case.start(*features, words=words)
        seen, data = gpu.buffer("seen", [9] * 4), gpu.buffer("data", [1] * 4)
        gpu.use(UPDATE, bindings=[seen, data.texels("cells", 3, storage=True)])
        gpu.dispatch(push=[2])
        gpu.dispatch(push=[3])
        gpu.submit()

        if kind:
            for access in "store", "atomic", "load":
                gpu.expect.record(
                    kind,
                    check="texel-bounds",
                    at=f"image{access.title()}",
                    access=access,
                    index=3,
                    limit=3,
                )
        seen.expect([20, 23, 0, 0])
        data.expect([1, 1, 23, 1])
