# SPDX-License-Identifier: MIT
"""A dynamic offset moves a range without changing its size."""

from harness import Case, Shader

SHIFT = Shader(
    "shift.comp",
    """
layout(push_constant) uniform Push { uint from, to; };
layout(binding = 0) uniform In { uvec4 rows[4]; };
layout(binding = 1) buffer Out { uint items[]; };
void main() {
   uint value = rows[from].x;
   items[to] = value;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    rows, items = gpu.buffer("rows", range(192)), gpu.buffer("items", [9] * 192)
    ranges = gpu.set(rows.uniform(32, dynamic=True), items.storage(8, dynamic=True))
    gpu.use(SHIFT, sets=[ranges], offsets=[512, 256])
    gpu.dispatch(push=[1, 1])
    gpu.dispatch(push=[2, 0])
    gpu.bind_sets(ranges, offsets=[256, 512])
    gpu.dispatch(push=[1, 1])
    gpu.dispatch(push=[0, 2])
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="rows[from]", offset=32, limit=32, command_index=1)
    gpu.expect.error("buffer-bounds", at="items[to]", offset=8, limit=8, command_index=3)
    items.expect([0, 132, 9], offset=256)
    items.expect([9, 68, 9], offset=512)
