# SPDX-License-Identifier: MIT
"""Each stage has one record, across variants, contexts and the deletion of its program."""

from harness import at_least
from harness.opengl import COVER, SIDE, glsl

GEOMETRY = glsl(
    "copy.geom",
    """
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() {
   for (int i = 0; i < 3; i++) {
      gl_Position = gl_in[i].gl_Position;
      EmitVertex();
   }
}
""",
)
HALF = glsl(
    "half.frag", "out vec4 c; void main() { if (gl_FragCoord.x < 8) discard; c = vec4(1); }"
)


def test(case):
    gl = case.start_gl(None, {"MESA_SHADER_TIME": "1"}, api="compat")
    program = gl.use(COVER, GEOMETRY, HALF, label="main")
    gl.draw()
    gl.Enable("GL_ALPHA_TEST")
    gl.AlphaFunc("GL_NEVER", 0.0)
    gl.draw()

    gl.new_context(api="compat", shared=True)
    gl.destroy_context(0)
    gl.UseProgram(program)
    gl.draw()
    gl.UseProgram(0)
    gl.DeleteProgram(program)
    gl.exit()

    for stage, each in ("vertex", 3), ("geometry", 1), ("fragment", SIDE * SIDE):
        fields = {"name": "main", "draws": 3, "invocations": 3 * each, "cycles": at_least(1)}
        gl.expect.time(api="opengl", stage=stage, **fields)
    gl.expect.time(n=3)
    gl.expect.summary(sites=0)
