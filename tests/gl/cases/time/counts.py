# SPDX-License-Identifier: MIT
"""Hits, calls, branches and samples of GLSL, and the counts of a shader that has no source."""

from harness import at_least
from harness.opengl import COVER, SIDE, glsl

SOURCE = """
precision mediump float;
out vec4 color;
uniform sampler2D picture;
uniform int never;
float hash(float x) {
   return fract(sin(x) * 437.5); // hash
}
void tint() {
   color *= hash(color.x); // tint
}
void main() {
   color = texture(picture, vec2(hash(gl_FragCoord.x), hash(gl_FragCoord.y))); // sample
   if (gl_FragCoord.x < 4.0) // left
      tint(); // call
   if (never > 0)
      discard; // missed
}
"""
PIXELS = SIDE * SIDE


def test(case):
    for api, version in ("core", "450"), ("es", "310 es"):
        for words in None, "counts", "1,counts,lines":
            gl = case.start_gl(words, api=api)
            cover = glsl(COVER.name, COVER.source.split("\n", 1)[1], version)
            gl.use(cover, glsl("calls.frag", SOURCE, version))
            gl.draw()
            case.expect_same(api, (gl.pixels(), gl.resources()))
            gl.exit()
            if not words:
                continue

            expect = gl.expect
            line = {x: expect.position(f"// {x}")["line"] for x in ("hash", "tint", "call", "left")}
            expect.record("line", at="// hash", function="hash", hits=2 * PIXELS + PIXELS // 4)
            expect.record("line", at="// sample", hits=PIXELS, samples=PIXELS)
            expect.record("line", at="// missed", hits=0)
            expect.record("branch", line=line["left"], taken=[PIXELS // 4, PIXELS * 3 // 4])
            calls = ("hash", "hash"), ("tint", "tint"), ("main", "call")
            stack = [{"function": x, "file": "calls.frag", "line": line[at]} for x, at in calls]
            expect.record("stack", stack=stack, hits=PIXELS // 4)

    gl = case.start_gl("counts", api="compat")
    gl.Rectf(-1.0, -1.0, 1.0, 1.0)
    gl.exit()
    gl.expect.time(stage="fragment", invocations=PIXELS, instructions=at_least(PIXELS))
