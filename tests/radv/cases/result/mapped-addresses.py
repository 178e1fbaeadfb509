# SPDX-License-Identifier: MIT
"""A block that a mapping finds by its address is checked as a pointer would be."""

from harness import U64, Case, Shader, pack

MOVE = Shader(
    "move.comp",
    """
layout(binding = 0) buffer Out { uint seen; };
layout(binding = 1) uniform In { uint word; };
void main() {
   seen = word;
}
""",
)

_BY_ADDRESS = 1


def test(case: Case) -> None:
    gpu = case.start("descriptorHeap", env={"RADV_EXPERIMENTAL": "heap"})
    seen, data = gpu.buffer("seen", [9]), gpu.buffer("data", [7] * 8, size=20)
    gpu.use(MOVE, heap_offsets=[_BY_ADDRESS] * 2)

    for address in data.address(16), data.address(20), U64(0), data.address(2):
        gpu.record("push_data", data=pack([seen.address(), address]))
        gpu.dispatch()
        gpu.submit()
        seen.expect([7 if address == data.address(16) else 0])

    gpu.expect.error("address-bounds", at="= word", message="*ends 4 bytes past a buffer of 20*")
    gpu.expect.error("address-bounds", at="= word", message="*null pointer")
    gpu.expect.error("address-alignment", at="= word", resource={"name": "data"})
