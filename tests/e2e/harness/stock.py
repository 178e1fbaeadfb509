# SPDX-License-Identifier: MIT
"""Shaders that many tests share."""

from .shader import Shader

# Stores 5 in the word that the push constant selects.
POKE = Shader(
    "poke.comp",
    """
layout(push_constant) uniform Push { uint slot; };
layout(binding = 0) buffer Words { uint words[]; };
void main() {
   words[slot] = 5;
}
""",
)

# Copies a word from the buffer that the push constants select to binding 0.
PICK = Shader(
    "pick.comp",
    """
layout(push_constant) uniform Push { uint which, slot, answer; };
layout(binding = 0) buffer Answers { uint answers[]; };
layout(binding = 1) buffer Source { uint words[]; } sources[];
void main() {
   answers[answer] = sources[which].words[slot];
}
""",
)

# Writes the width of the image that the push constant selects, and reads none of its texels.
MEASURE = Shader(
    "measure.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { int widths[]; };
layout(binding = 1) uniform sampler2D images[];
void main() {
   widths[i] = textureSize(images[i], 0).x;
}
""",
)

# Copies the word at one address to another.
MOVE = Shader(
    "move.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform Push { Word from, to; };
void main() {
   uint value = from.value;
   to.value = value;
}
""",
)

# Three vertices cover the target.
COVER = Shader(
    "cover.vert",
    """
void main() {
   vec2 corner = vec2(gl_VertexIndex % 3 == 1, gl_VertexIndex % 3 == 2);
   gl_Position = vec4(corner * 4 - 1, 0.5, 1);
}
""",
)

# A vertex buffer for FETCH that covers the target.
CORNERS = [-1.0, -1.0, 0.5, 1.0, 3.0, -1.0, 0.5, 1.0, -1.0, 3.0, 0.5, 1.0]

FETCH = Shader(
    "fetch.vert",
    """
layout(location = 0) in vec4 corner;
void main() {
   gl_Position = corner;
}
""",
)

PAINT = Shader(
    "paint.frag",
    """
layout(location = 0) out vec4 color;
void main() {
   color = vec4(1);
}
""",
)

# The pixel that PAINT leaves.
WHITE = 0xFFFFFFFF

# Takes as long as the push constant says.
SPIN = Shader(
    "spin.comp",
    """
layout(local_size_x = 16) in;
layout(push_constant) uniform Push { uint turns; };
layout(binding = 0) buffer Out { float results[]; };
void main() {
   float x = gl_LocalInvocationIndex;
   for (uint i = 0; i < turns; i++)
      x = sin(x) + exp(cos(x)); // the work
   results[gl_LocalInvocationIndex] = x;
}
""",
)
