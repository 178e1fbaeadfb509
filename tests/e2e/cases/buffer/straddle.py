# SPDX-License-Identifier: MIT
"""A vector that is partly outside is blocked whole.  A vec3 is not charged for its padding."""

from harness import Case, Shader

VECTORS = Shader(
    "vectors.comp",
    """
layout(binding = 0) buffer Triples { uvec3 triples[]; };
layout(binding = 1) buffer Quads { uvec4 quads[]; };
void main() {
   triples[1] = uvec3(3);
   quads[1] = uvec4(4);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    triples, quads = gpu.buffer("triples", [0] * 8, size=28), gpu.buffer("quads", [0] * 8, size=28)
    gpu.use(VECTORS, bindings=[triples, quads])
    gpu.dispatch()
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="quads[1]", offset=16, size=16, limit=28)
    triples.expect([0, 0, 0, 0, 3, 3, 3, 0])
    quads.expect([0] * 8)
