# SPDX-License-Identifier: MIT
"""A pointer that an unrolled loop has used, and that a later branch may replace, stays intact."""

from harness import Case, Shader

CHOOSE = Shader(
    "choose.comp",
    """
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint items[]; };
layout(push_constant) uniform Push { Node first; };
layout(binding = 0) buffer Out { uint result; };
uint value;
void follow(Node node) {
   if (value > 100)
      node = first.next;
   result = node.items[0];
}
void main() {
   Node node = first;
   int i = 0;
   do {
      value = node.items[i];
   } while (++i < 2);
   follow(node);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    result, node = gpu.buffer("result", [9]), gpu.buffer("node", [0, 0, 5, 6])
    gpu.use(CHOOSE, bindings=[result])
    gpu.dispatch(push=[node.address()])
    gpu.submit()
    result.expect([5])
