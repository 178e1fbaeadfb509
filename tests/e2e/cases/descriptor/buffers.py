# SPDX-License-Identifier: MIT
"""With descriptor buffers, indices and ranges are checked, and one line says what is not."""

from harness import Array, Case, Shader

OPAQUE = Shader(
    "opaque.comp",
    """
layout(push_constant) uniform Push { uint which, slot, texel, answer; };
layout(binding = 0) buffer Out { uvec2 seen[]; };
layout(binding = 1) buffer In { uint words[]; } sources[];
layout(binding = 2) uniform usamplerBuffer table;
void main() {
   seen[answer].x = sources[which].words[slot];
   seen[answer].y = texelFetch(table, int(texel)).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("descriptorBuffer")
    seen, data = gpu.buffer("seen", [9] * 8), gpu.buffer("data", range(10, 26))
    sources = Array([data.storage(64), data.storage(32)])
    table = gpu.set(seen.storage(), sources, data.texels("table", 4), via="buffer")
    for answer, indices in enumerate([(1, 7, 3), (2, 0, 0), (1, 8, 0), (0, 8, 4)]):
        gpu.use(OPAQUE, sets=[table])
        gpu.dispatch(push=[*indices, answer])
    gpu.submit()

    gpu.expect.error("descriptor-index", at="sources[which]", index=2, limit=2, command_index=1)
    gpu.expect.error("buffer-bounds", at="sources[which]", offset=32, limit=32, command_index=2)
    gpu.expect.error("texel-bounds", at="texelFetch", index=4, limit=4, command_index=3)
    gpu.expect.stderr("not checked: samplers .* in descriptor buffers")
    seen.expect([17, 13, 0, 10, 0, 10, 18, 0])
