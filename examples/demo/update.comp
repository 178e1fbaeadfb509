#version 450
// SPDX-License-Identifier: MIT

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Particles {
   vec4 particles[]; // position, velocity
};

layout(push_constant) uniform Frame {
   float time;
};

// Throws each particle from a fountain, and follows it for the given time.
void main()
{
   uint i = gl_GlobalInvocationID.x;
   float angle = sin(float(i) * 12.9898) * 0.5;
   float age = time * fract(float(i) * 0.618034);

   vec2 position = vec2(0.0, 0.9);
   vec2 velocity = vec2(sin(angle), -cos(angle)) * 2.5;
   for (int step = 0; step < 200; step++) {
      velocity += (vec2(0.0, 2.0) - 0.1 * length(velocity) * velocity) * age / 200.0;
      position += velocity * age / 200.0;
   }

   // The bug: the last workgroup has more invocations than there are particles left.
   particles[i] = vec4(position, velocity);
}
