// SPDX-License-Identifier: MIT
// A search in a binary tree whose nodes lie in many buffers.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Node {
   Node left, right;
   uint key;
};

layout(local_size_x = 64) in;

void main()
{
   uint wanted = inputs[gl_GlobalInvocationID.x];
   Node node = Node(words);
   for (uint level = 0; level < count; level++) {
      wanted = wanted * 0x9e3779b1 + 1;
      if (wanted < node.key)
         node = node.left;
      else
         node = node.right;
   }
   outputs[gl_GlobalInvocationID.x] = Words(node).at[4];
}
