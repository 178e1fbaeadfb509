// SPDX-License-Identifier: MIT
// A short shader in which each index comes from the load before.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 64) in;

void main()
{
   uint value = gl_GlobalInvocationID.x;
   for (uint step = 0; step < count; step++)
      value += inputs[value & mask];
   outputs[gl_GlobalInvocationID.x] = value;
}
