// SPDX-License-Identifier: MIT
// A convolution: a tight loop of loads at indices that count up.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 64) in;

void main()
{
   uint at = gl_GlobalInvocationID.x, sum = 0;
   for (uint tap = 0; tap < count; tap++)
      sum += inputs[tap] * inputs[at + tap];
   outputs[at] = sum;
}
