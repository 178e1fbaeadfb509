# SPDX-License-Identifier: MIT
"""An unmarked index must be the same in all of a draw.  Another draw may have another."""

from harness import Array, Case, Shader, between

POINTS = Shader(
    "points.vert",
    """
layout(push_constant) uniform Push { int mask; };
layout(binding = 0) readonly buffer Block { float size; } blocks[2];
void main() {
   gl_PointSize = blocks[nonuniformEXT(gl_InstanceIndex & 1)].size;
   gl_Position = vec4(blocks[gl_InstanceIndex & mask].size);
}
""",
)
WHITE = Shader(
    "white.frag", "layout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }"
)


def test(case: Case) -> None:
    gpu = case.start(words="nonuniform")
    gpu.use(POINTS, WHITE, bindings=[Array([gpu.buffer("block", [1.0])] * 2)])
    gpu.draw(instances=2, push=[0])
    gpu.draw(push=[1])
    gpu.draw(first_instance=1, push=[1])
    gpu.submit()

    # Where a driver does put both instances in one subgroup, the error takes the warning's place.
    gpu.draw(384, instances=2, push=[1])
    gpu.submit()
    maybe = between(0, 1)
    found = gpu.expect.warning(check="nonuniform", at="& mask", message="* of the draw, *", n=maybe)
    found += gpu.expect.error("nonuniform", at="& mask", n=maybe)
    assert len(found) == gpu.expect.executes
