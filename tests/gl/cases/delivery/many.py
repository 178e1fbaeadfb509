# SPDX-License-Identifier: MIT
"""Commands that fill many batches each get their own record, and none is lost at teardown."""

from harness.opengl import glsl

STORE = glsl(
    "store.comp",
    """
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Out { uint items[]; };
void main() { items[1] = 1; }
""",
)
COMMANDS = 3100


def test(case):
    env = {"MESA_GPU_AV_MAX_REPORTS": "0", "MESA_GPU_AV_ON_ERROR": "exit:7"}
    gl = case.start_gl(env=env)
    gl.use(STORE)
    gl.buffer([0])
    for _ in range(COMMANDS):
        gl.DispatchCompute(1, 1, 1)
    gl.exit(status=7)
    errors = gl.expect.error("buffer-bounds", n=COMMANDS, count=1)
    assert [error["command_index"] for error in errors] == list(range(COMMANDS))
    gl.expect.time(draws=COMMANDS, invocations=COMMANDS)
    gl.expect.record("start", api="opengl")
    gl.expect.record("start", n=0, api="vulkan")
