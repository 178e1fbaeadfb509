#version 450
// SPDX-License-Identifier: MIT

layout(local_size_x = 64) in;

layout(binding = 0) writeonly buffer Particles {
   vec4 particles[]; // slope, the three variances
};

layout(push_constant) uniform Frame {
   float time;
};

// Fits a line to each particle's path, and measures how far the path strays from it.
// The formulas subtract nearly equal numbers, so their results depend on whether the
// driver rounds the product first.  "./gpu-av demo contraction" ranks them.
void main()
{
   uint i = gl_GlobalInvocationID.x;
   if (i >= particles.length())
      return;

   // These sums are pinned, and give the same bits on every driver.
   precise vec2 mean = vec2(0.0);
   precise vec3 moments = vec3(0.0);
   for (int step = 0; step < 8; step++) {
      float t = time * float(step) / 8.0;
      vec2 p = vec2(1.7 + t, 1.0 + float(i) / 4096.0 * t + t * t / 16.0);
      mean += p / 8.0;
      moments += p.xyx * p.xyy / 8.0;
   }

   float s1 = moments.x - mean.x * mean.x;
   float s2 = moments.y - mean.y * mean.y;
   float s12 = moments.z - mean.x * mean.y;
   float g = s12 / s1;
   float residual = s2 - g * s12;

   particles[i] = vec4(g, s1, s2, residual);
}
