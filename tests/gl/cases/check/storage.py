# SPDX-License-Identifier: MIT
"""The last word of a range is silent.  The next is reported on its own line, and blocked."""

from harness import ABSENT
from harness.opengl import glsl, text

COPY = glsl(
    "copy.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 3) buffer Data { uint first; uint items[]; };
layout(std430, binding = 1) buffer Other { uint total; uint items[]; } other;
uniform int from, to;
void main() {
   items[to] =
      other.items[from] + 1;
   atomicAdd(other.items[from], 10);
}
""",
)


def test(case):
    gl = case.start_gl()
    gl.use(COPY, label="copier")
    data = gl.buffer([7] * 5, 3, size=12)
    other = gl.buffer([9] * 64 + [0, 1, 2, 3], 1, size=12, at=256)
    gl.ObjectLabel("GL_BUFFER", other, -1, text("inputs"))

    gl.dispatch(**{"from": 1, "to": 1})
    assert gl.read(data, 5) == [7, 7, 3, 7, 7]
    gl.expect.record("error", n=0)

    gl.dispatch(**{"from": 2, "to": 0})
    gl.dispatch(**{"from": 0, "to": 2})
    assert gl.read(data, 5) == [7, 1, 3, 7, 7]
    assert gl.read(other, 68)[64:] == [0, 11, 12, 3]

    common = {"offset": 12, "size": 4, "limit": 12, "count": 1, "api": "opengl", "name": "copier"}
    common |= {"set": ABSENT, "spirv_offset": ABSENT, "command": "glDispatchCompute"}
    source = {"binding": 1, "variable": "other.items", "resource": {"name": "inputs", "size": 272}}
    for access, at in ("load", "other.items[from] + 1"), ("atomic", "atomicAdd"):
        gl.expect.error("buffer-bounds", at=at, access=access, command_index=1, **source, **common)
    gl.expect.error(
        "buffer-bounds", at="items[to]", access="store", binding=3, variable="items", **common
    )

    gl.BindBufferBase("GL_SHADER_STORAGE_BUFFER", 3, 0)
    gl.dispatch(to=0)
    gl.Finish()
    gl.expect.error("buffer-bounds", at="items[to]", limit=0, resource=ABSENT)
