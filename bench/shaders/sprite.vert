// SPDX-License-Identifier: MIT
// A triangle with sides of "count" pixels, at a random place in a target of 512.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) out vec2 corner;
layout(location = 1) flat out uint sprite;

void main()
{
   sprite = inputs[item + gl_InstanceIndex];
   corner = vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);
   vec2 pixel = vec2(sprite & 511, sprite >> 9 & 511) + corner * count;
   gl_Position = vec4(pixel / 256 - 1, 0, 1);
}
