# SPDX-License-Identifier: MIT
"""A write does not race with the command that gets its serial a whole round later."""

from harness import Case, Shader

ADD = Shader(
    "add.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   items[i] += 1;
}
""",
)
COMMANDS = 4096
ROUND = 1 << 20


def test(case: Case) -> None:
    gpu = case.start(words="memory-race")
    data = gpu.buffer("data", [0] * 2)
    gpu.use(ADD, bindings=[data])

    def record(at: int) -> int:
        with gpu.barriers(None):
            for command in range(COMMANDS):
                gpu.dispatch(int(command == at), push=[0] * (command == at))
        gpu.barrier()
        return gpu.finish()

    early, idle, late = record(0), record(-1), record(1)
    gpu.submit(early)
    for _ in range(ROUND // COMMANDS - 3):
        gpu.submit(idle)
    gpu.submit(late)
    data.expect([2, 0])
