# SPDX-License-Identifier: MIT
"""A buffer that is destroyed after recording, or loses its memory, is invalid until replaced."""

from harness import Array, Case
from harness.stock import PICK


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 3)
    sources = [gpu.buffer(name, [7], size=1 << 22) for name in ("destroyed", "unbacked", "healthy")]
    table = gpu.set(answers, Array(sources, partial=True, after_bind=True))
    gpu.use(PICK, sets=[table])
    for which in range(3):
        gpu.dispatch(push=[which, 0, which])
    commands = gpu.finish()
    sources[0].destroy()
    sources[1].free_memory()
    gpu.submit(commands)

    for index, name in enumerate(["destroyed", "unbacked"]):
        gpu.expect.error("descriptor-invalid", index=index, resource={"name": name, "freed": True})
    answers.expect([0, 0, 7])

    for index in range(2):
        table.write(1, gpu.buffer("replacement", [8]), element=index)
    gpu.submit(commands)
    gpu.expect.record("error", n=2)
    answers.expect([8, 8, 7])
