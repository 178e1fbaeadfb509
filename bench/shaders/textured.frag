// SPDX-License-Identifier: MIT
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec2 corner;
layout(location = 1) flat in uint sprite;
layout(location = 0) out vec4 color;

void main()
{
   color = texture(textures[nonuniformEXT(sprite & mask)], corner) *
           texture(textures[nonuniformEXT(sprite >> 16 & mask)], corner);
}
