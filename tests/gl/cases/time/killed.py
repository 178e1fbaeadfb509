# SPDX-License-Identifier: MIT
"""Progress records have the time and hits of a program that never ends."""

from harness.opengl import COVER, SIDE, WHITE
from harness.progress import await_sum


def test(case):
    gl = case.start_gl("lines")
    gl.use(COVER, WHITE)
    for draws, end in enumerate((gl.Finish, gl.Flush), 1):
        gl.draw()
        end()
        await_sum(gl.expect, "line", "hits", draws * SIDE * SIDE, stage="fragment")
        await_sum(gl.expect, "time", "draws", draws, stage="fragment")

    gl.process.kill()
    gl.expect.no_summary_needed()
    gl.expect.time(n=0)
