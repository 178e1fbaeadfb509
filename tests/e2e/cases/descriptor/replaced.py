# SPDX-License-Identifier: MIT
"""A finding names the buffer that was there at the fault, and not the one that came after it."""

import time

from harness import Array, Case, Shader, Type

MARK = Shader(
    "mark.comp",
    """
layout(binding = 0) buffer Done { uint done; };
layout(binding = 1) buffer Data { uint words[]; };
void main() {
   words[1] = 5;
}
""",
)
DONE = Shader(
    "done.comp", "layout(binding = 0) buffer Done { uint done; }; void main() { done = 1; }"
)


def test(case: Case) -> None:
    gpu = case.start()
    done, old, new = gpu.buffer("done", [0]), gpu.buffer("old", [0]), gpu.buffer("new", [0] * 8)
    table = gpu.set(done, Array([old], count=1, type=Type.STORAGE, after_bind=True))
    for shader in MARK, DONE:
        gpu.use(shader, sets=[table])
        gpu.dispatch()
    gpu.submit(wait="never")

    # The program learns from its own memory that the work is done.
    while gpu.expect.executes and done.words() != [1]:
        time.sleep(0.001)
    table.write(1, new)
    old.destroy()

    gpu.submit(wait="queue")
    gpu.expect.error("buffer-bounds", resource={"name": "old", "size": 4, "freed": False})
