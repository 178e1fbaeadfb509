# SPDX-License-Identifier: MIT
"""The disk cache and binaries keep checks and lines, and never mix plain and instrumented code."""

from harness.opengl import glsl

STORE = glsl(
    "store.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
uniform int pick;
void main() { items[pick] = 1; }
""",
)
SIZE = 1 << 16


def run(gl, on):
    out = gl.buffer([0, 0], size=4)
    gl.dispatch(pick=int(on))
    assert gl.read(out, 2) == [int(not on), 0]
    if on:
        gl.expect.error("buffer-bounds", at="items[pick]", name="storer")


def test(case):
    binaries = {}
    for round_, words in enumerate((None, "1", None, "1")):
        gl = case.start_gl(words, {"MESA_GLSL": "cache_info", "MESA_SHADER_CACHE_DISABLE": "0"})
        gl.use(STORE, label="storer")
        run(gl, bool(words))
        _, length, kind, data = gl.GetProgramBinary(
            gl.program, SIZE, {"out": 4}, {"out": 4}, {"out": SIZE}
        )
        size, kind = (int.from_bytes(bytes.fromhex(word), "little") for word in (length, kind))
        binaries[words] = (kind, {"bytes": data}, size)
        gl.exit()
        gl.expect.stderr("IR retrieved from cache", n=int(round_ >= 2))

    for words, other in (None, "1"), ("1", None):
        gl = case.start_gl(words)
        gl.expect.shaders.append(STORE)
        gl.ProgramBinary(gl.create_program("storer"), *binaries[other])
        assert gl.get("GetProgramiv", gl.program, "GL_LINK_STATUS") == [0]
        gl.ProgramBinary(gl.program, *binaries[words])
        gl.use_linked()
        run(gl, bool(words))
