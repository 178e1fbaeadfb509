// SPDX-License-Identifier: MIT

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require

layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint at[]; };

layout(push_constant) uniform Push { Words words; uint mask, count, item; };

layout(binding = 0) readonly buffer Input { uint inputs[]; };
layout(binding = 1) writeonly buffer Output { uint outputs[]; };
layout(binding = 2) uniform Table { uvec4 table[64]; };
layout(binding = 3) uniform sampler2D textures[];
