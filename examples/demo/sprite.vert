#version 450
// SPDX-License-Identifier: MIT

layout(location = 0) in vec2 position;
layout(location = 0) out vec2 corner;

// Each instance is one particle's square, as a strip of four vertices.
void main()
{
   corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
   gl_Position = vec4(position + corner * 0.02, 0.0, 1.0);
}
