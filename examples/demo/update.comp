#version 450
// SPDX-License-Identifier: MIT

layout(local_size_x = 64) in;

struct Particle {
   vec2 position;
   vec2 velocity;
};

layout(binding = 0) writeonly buffer Particles {
   Particle particles[];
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

   Particle p = Particle(vec2(0.0, 0.9), vec2(sin(angle), -cos(angle)) * 2.5);
   for (int step = 0; step < 200; step++) {
      p.velocity += (vec2(0.0, 2.0) - 0.1 * length(p.velocity) * p.velocity) * age / 200.0;
      p.position += p.velocity * age / 200.0;
   }

   // The bug: the last workgroup has more invocations than there are particles left.
   particles[i] = p;
}
