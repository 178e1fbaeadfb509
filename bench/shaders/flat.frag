// SPDX-License-Identifier: MIT
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 1) flat in uint sprite;
layout(location = 0) out vec4 color;

void main()
{
   color = unpackUnorm4x8(table[sprite >> 26].x);
}
