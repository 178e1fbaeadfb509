# SPDX-License-Identifier: MIT
"""Pointers loaded in a loop are checked each time, and a guarded null is no error."""

from harness import U64, Case, Shader

WALK = Shader(
    "walk.comp",
    """
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; };
layout(push_constant) uniform Push { Node head; uint answer; };
layout(binding = 0) buffer Out { uint sums[]; };
void main() {
   uint sum = 0;
   Node node = head;
   while (uint64_t(node) != 0) {
      sum += node.value;
      node = node.next;
   }
   sums[answer] = sum;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    sums = gpu.buffer("sums", [9] * 2)
    heads = []
    for end in U64(0), U64(0xDEAD0):
        for value in 1, 20, 300:
            end = gpu.buffer("node", [end, value]).address()
        heads.append(end)
    gpu.use(WALK, bindings=[sums])
    for answer, head in enumerate(heads):
        gpu.dispatch(push=[head, answer])
    gpu.submit()

    gpu.expect.error("address-bounds", at="node.value", address=0xDEAD8, command_index=1)
    gpu.expect.error("address-bounds", at="node.next", address=0xDEAD0, command_index=1)
    sums.expect([321, 321])
