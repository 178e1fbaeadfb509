# SPDX-License-Identifier: MIT
"""nofma leaves no fused instruction in the shaders that it selects.  The checks leave them all."""

import re
from collections import Counter

from harness import Case, Shader

SUMS = Shader(
    "sums.comp",
    """
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec4 v[]; };
layout(binding = 1) buffer Wide { dvec4 w[]; };
void main() {
   uint i = gl_LocalInvocationIndex;
   vec4 a = v[i], b = v[i + 64];
   v[i] = vec4(a.x - a.y * b.z, fma(a.z, b.x, b.y), dot(a, b), mix(a.w, b.x, b.y));
   w[i].x = w[i].y * w[i].z + w[i].w;
}
""",
)


def test(case: Case) -> None:
    def fused(words: str | None, **env: str) -> Counter[str]:
        """The number of fused instructions by their type, but for the checks' precise ones."""
        gpu = case.start(words=words, env={"RADV_DEBUG": "cs,asm", **env})
        gpu.use(SUMS, bindings=[gpu.buffer("data", [0]), gpu.buffer("wide", [0])])
        code = gpu.instance.process.read("stderr").rpartition("disasm")[2]
        assert "buffer_store" in code
        gpu.exit()
        if words:
            gpu.expect.summary(shaders=0 if env else 1)
        own = "\n".join(line for line in code.splitlines() if "(precise)" not in line)
        return Counter(re.findall(r"\bv_(?:dual_)?fma\w*_(f\d\d)", own))

    # Chips before GFX10.3 have an unfused multiply-add for 32 bits, and use that.
    usual = fused(None)
    assert usual["f64"] == 1
    assert not fused("nofma")
    assert fused("nofma", MESA_GPU_AV_FILTER="fragment") == usual
    assert fused("undefined-op,nan,contraction") == usual
