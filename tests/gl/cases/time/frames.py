# SPDX-License-Identifier: MIT
"""With MESA_GPU_AV_FRAMES, the timed and the untimed body both draw, and only one counts."""


def test(case):
    for frames, records in ("0:1", 1), ("1:1", 0):
        gl = case.start_gl(api="compat", env={"MESA_GPU_AV_FRAMES": frames})
        gl.Color4f(1.0, 0.0, 0.0, 1.0)
        gl.Rectf(-1.0, -1.0, 0.0, 1.0)
        assert gl.pixels()[0] == 0xFF0000FF
        gl.exit()
        gl.expect.time(n=records, stage="fragment", invocations=128)
