# SPDX-License-Identifier: MIT
"""Lines are right in a second shader object, after #line, with CRLF, and without labels."""

from harness.opengl import glsl

MAIN = glsl(
    "main.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
void poke();
void main() {
   items[1] = 1;
   poke();
}
""",
)
LIBRARY = glsl(
    "library.comp",
    """
layout(std430, binding = 0) buffer Out { uint items[]; };\r
#line 70000\r
void poke() {\r
   items[2] = 2;\r
}\r
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(MAIN, LIBRARY)
    gl.buffer([0])
    gl.dispatch()
    gl.Finish()
    gl.expect.error("buffer-bounds", at="items[1]", suppress="buffer-bounds:main.comp:6")
    gl.expect.error("buffer-bounds", file="library.comp", line=70001, source="   items[2] = 2;")

    gl = case.start_gl(env={"MESA_GPU_AV_SAVE": "saved"})
    alone = glsl("alone.comp", MAIN.source.partition("\n")[2].replace("poke();\n}", "}"))
    gl.use(alone, file_names=False)
    gl.buffer([0])
    gl.dispatch()
    gl.Finish()
    (error,) = gl.expect.error("buffer-bounds", line=6, source="   items[1] = 1;")
    assert error["file"] == f"{error['shader']}.glsl"
    assert gl.process.read(f"saved/{error['file']}") == alone.source
