# SPDX-License-Identifier: MIT
"""The filter sees labels, and a cache does not serve what another label selected."""

from harness.opengl import glsl

STORE = glsl(
    "store.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
uniform int pick;
void main() { items[0] = uvec2(3, 4)[pick]; }
""",
)


def test(case):
    for label in "other", "wanted":
        gl = case.start_gl(env={"MESA_GPU_AV_FILTER": "want*"})
        gl.use(STORE, label=label)
        out = gl.buffer([0])
        gl.dispatch(pick=1)
        assert gl.read(out, 1) == [4]
        gl.exit()
        gl.expect.time(n=int(label == "wanted"))
        gl.expect.summary(shaders=int(label == "wanted"))
