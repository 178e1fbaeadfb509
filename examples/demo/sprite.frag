#version 450
// SPDX-License-Identifier: MIT

layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 color;

void main()
{
   color = vec4(0.3, 0.6, 1.0, 1.0) * exp(-3.0 * dot(corner, corner));
}
