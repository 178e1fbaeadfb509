# SPDX-License-Identifier: MIT
"""The opt-in checks are silent on a correct run, and name the line of each fault."""

from harness.opengl import glsl

FAULTS = glsl(
    "faults.comp",
    """
layout(local_size_x = 16) in;
layout(std430, binding = 0) buffer Out { float values[]; };
layout(binding = 0) uniform sampler2D layers[2];
uniform int fault;
shared float tile[16], spare[2];
void main() {
   uint i = gl_LocalInvocationID.x;
   tile[i] = i;
   if (i == 0) spare[0] = 0;
   if (fault != 1)
      barrier();
   float x = tile[15 - i];
   x += spare[int(fault == 2)];
   x += 8 / (fault - 3);
   x += sqrt(fault == 4 ? -1.0 - i : 1.0);
   x += texelFetch(layers[0], ivec2(fault == 5, 0), 0).x;
   x += textureLod(layers[fault == 6 ? i % 2 : 1], vec2(0), 0).x;
   for (uint n = 0; n < (fault == 7 ? 101 : 100); n++)
      x += 1;
   x *= fault == 8 ? 3e38 : 1.0;
   values[i] = x;
}
""",
)


def test(case):
    gl = case.start_gl("all,hang", {"MESA_GPU_AV_LOOP_BUDGET": "100"})
    gl.use(FAULTS)
    gl.buffer([0] * 16)
    gl.texture(0, 0)
    gl.texture(1, 0)
    for fault in range(9):
        gl.dispatch(fault=fault)
    gl.Finish()

    assert gl.expect.error("shared-race", n=range(1, 5), command_index=1)
    gl.expect.warning(check="uninit-shared", n=range(3), command_index=1)
    gl.expect.warning(check="uninit-shared", at="x += spare", command_index=2)
    gl.expect.error("undefined-op", at="8 /", command_index=3)
    gl.expect.warning(check="undefined-op", at="sqrt", command_index=4)
    gl.expect.error("image-bounds", at="texelFetch", command_index=5, index=1, limit=1)
    gl.expect.error("nonuniform", at="textureLod", command_index=6)
    gl.expect.error("hang", at="for (uint n", command_index=7)
    gl.expect.warning(check="nan", at="3e38", command_index=8)
