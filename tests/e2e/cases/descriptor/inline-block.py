# SPDX-License-Identifier: MIT
"""An inline uniform block's count is its size in bytes, and the bindings after it are unharmed."""

from harness import Case, Inline, Shader, pack

INLINE = Shader(
    "inline.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) uniform Inline { uvec4 rows[4]; };
layout(binding = 1) buffer Out { uint seen[]; };
void main() {
   uint value = rows[i].w;
   seen[i - 1] = value;
}
""",
)


def test(case: Case) -> None:
    for via in "write", "template":
        gpu = case.start()
        seen = gpu.buffer("seen", [9] * 2)
        gpu.use(INLINE, sets=[gpu.set(Inline(pack(range(8))), seen, via=via)])
        gpu.dispatch(push=[1])
        gpu.dispatch(push=[2])
        gpu.submit()

        gpu.expect.error("buffer-bounds", at="rows[i]", binding=0, offset=44, limit=32)
        seen.expect([7, 0])

    # A pipeline's own robustness covers inline blocks, but the device's does not.
    gpu = case.start("robustBufferAccess", "pipelineRobustness")
    seen = gpu.buffer("seen", [9] * 2)
    for kind, uniform in ("error", "default"), ("warning", "on"):
        sets = [gpu.set(Inline(pack(range(8))), seen)]
        gpu.use(INLINE, sets=sets, robustness=("default", uniform))
        gpu.dispatch(push=[2])
        gpu.submit()
        gpu.expect.record(kind, check="buffer-bounds", at="rows[i]", offset=44)
