# SPDX-License-Identifier: MIT
"""Less usual ways to order accesses, and to give memory its first value, are silent."""

from harness import Case, Shader

ORDERED = Shader(
    "ordered.comp",
    """
#version 460
#extension GL_EXT_null_initializer : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 72) in;
layout(push_constant) uniform Push { uint rounds; };
layout(binding = 0) buffer Out { uint total, relayed, kept, handed; };
shared uint tickets = {};
shared uint parts[72], flag, relay, old, private_word;
#define RELAXED gl_ScopeWorkgroup, 0, 0
void main() {
   uint i = gl_LocalInvocationIndex;

   // The last to arrive adds up.
   parts[i] = i;
   memoryBarrierShared();
   if (atomicAdd(tickets, 1) == 71) {
      memoryBarrierShared();
      for (uint k = 0; k < 72; k++)
         total += parts[k];
   }

   atomicStore(flag, 0u, RELAXED);
   if (i == 0) old = 5;
   barrier();
   atomicExchange(flag, atomicLoad(flag, RELAXED));

   // Only one subgroup has these barriers, and its invocations pass different numbers of them.
   if (gl_SubgroupID == 0) {
      if (gl_SubgroupInvocationID == 0) {
         subgroupBarrier();
         relay = 1;
      }
      for (uint k = 1; k < rounds; k++) {
         subgroupBarrier();
         if (gl_SubgroupInvocationID == k % 2) relay++;
      }
   }
   barrier();
   if (i == 71) relayed = relay;

   // More barriers than a stamp can count.
   uint sum = 0;
   for (uint k = 0; k < rounds; k++) {
      if (i == 0) private_word = k;
      barrier();
      if (i == 71) sum += old;
      if (i == 70) handed = private_word;
      barrier();
   }
   if (i == 71) kept = sum;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="all")
    out = gpu.buffer("out", [0] * 4)
    gpu.use(ORDERED, bindings=[out])
    gpu.dispatch(push=[5000])
    gpu.submit()
    out.expect([71 * 36, 5000, 25000, 4999])
