# SPDX-License-Identifier: MIT
"""A load that no invocation reaches does not follow the pointer of one that never had any."""

from harness import Case, Shader

# The first invocation skips the loops, and the others leave before the second load.
WALK = Shader(
    "walk.comp",
    """
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; };
layout(push_constant) uniform Push { Node first; uint stop; };
layout(binding = 0) buffer Out { uint sums[]; };
void main() {
   uint sum = 0;
   for (uint walk = 0; walk < gl_LocalInvocationID.x; walk++) {
      Node node = first;
      [[dont_unroll]] for (uint step = 0; step < 3; step++) {
         sum += node.value;
         if (step == stop)
            break;
         node = node.next;
      }
   }
   sums[gl_LocalInvocationID.x] = sum;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    sums, node = gpu.buffer("sums", [9] * 4), gpu.buffer("node", [0, 0, 5])
    gpu.use(WALK, bindings=[sums])
    gpu.dispatch(push=[node.address(), 0])
    gpu.submit()
    sums.expect([0, 5, 10, 15])
