# SPDX-License-Identifier: MIT
"""Each submission of a command buffer is judged afresh, and so is a new recording."""

from harness import Case, Shader

FOLLOW = Shader(
    "follow.comp",
    """
layout(binding = 0) buffer Data { uint slot; uint items[]; };
void main() {
   items[slot] += 1;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0, 0])
    gpu.use(FOLLOW, bindings=[data])
    gpu.dispatch()
    commands = gpu.finish()
    for slot in 0, 4, 0, 6, 6:
        data.write([slot])
        gpu.submit(commands)
    gpu.expect.error("buffer-bounds", offset=20, count=1, n=2)
    gpu.expect.error("buffer-bounds", offset=28, count=1, n=4)

    for reset_pool in False, True:
        gpu.record_again(commands, reset_pool)
        with gpu.label(f"pool reset: {reset_pool}"):
            gpu.dispatch()
        gpu.submit(gpu.finish())
        gpu.expect.error(
            "buffer-bounds", labels=[f"pool reset: {reset_pool}"], command_index=0, n=2
        )
    data.expect([6, 2])
