# SPDX-License-Identifier: MIT
"""A fetch is held to the view, in texels, and not to its buffer."""

from harness import Case, Shader

LOOKUP = Shader(
    "lookup.comp",
    """
layout(push_constant) uniform Push { int texel, answer; };
layout(binding = 0) buffer Out { uint seen[]; };
layout(binding = 1) uniform usamplerBuffer table;
void main() {
   seen[answer] = texelFetch(table, texel).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    seen, data = gpu.buffer("seen", [9] * 3), gpu.buffer("data", range(128))
    gpu.use(LOOKUP, bindings=[seen, data.texels("palette", 6, offset=256)])
    for answer, texel in enumerate([5, 6, -1]):
        gpu.dispatch(push=[texel, answer])
    gpu.submit()

    for command, index in (1, 6), (2, -1):
        gpu.expect.error(
            "texel-bounds",
            at="texelFetch",
            access="load",
            set=0,
            binding=1,
            index=index,
            limit=6,
            resource={"name": "palette"},
            command_index=command,
        )
    seen.expect([69, 0, 0])
