// SPDX-License-Identifier: MIT
// ACCESSES accesses of every kind, none of which can be proved harmless.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 64) in;

// Differs for each pipeline, so that none comes from a cache.
layout(constant_id = 0) const uint SEED = 0;

// "all" is the same in every invocation.
#define FIVE(last)                                                                               \
   all += table[all >> 2 & mask >> 10].y;                                                        \
   each ^= inputs[each + all & mask];                                                            \
   all ^= inputs[all & mask];                                                                    \
   each += table[each & mask >> 10].w;                                                           \
   last;
#define TEN                                                                                      \
   FIVE(each += words.at[each & mask])                                                           \
   FIVE(each += uint(255 * texelFetch(textures[all & count], ivec2(each & 3), 0).x))
#define TIMES_10(code) code code code code code code code code code code

void main()
{
   uint all = SEED + item, each = gl_GlobalInvocationID.x;
#if ACCESSES == 100
   TIMES_10(TEN)
#else
   TIMES_10(TIMES_10(TEN))
#endif
   outputs[gl_GlobalInvocationID.x] = each;
}
