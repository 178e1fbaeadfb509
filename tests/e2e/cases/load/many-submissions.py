# SPDX-License-Identifier: MIT
"""Command buffers that are in flight together each get their own faults and prints."""

from harness import Case, Shader

BOTH = Shader(
    "both.comp",
    """
layout(push_constant) uniform Push { uint slot; };
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   debugPrintfEXT("slot %u", slot);
   items[slot] = 1;
}
""",
)
BUFFERS = 60


def test(case: Case) -> None:
    gpu = case.start()
    pipeline = gpu.use(BOTH, bindings=[gpu.buffer("data", [0])])
    buffers = []
    for number in range(1, BUFFERS + 1):
        with gpu.secondary(f"buffer {number}") as secondary:
            gpu.bind(pipeline)
            for _ in range(number % 3):
                gpu.dispatch(push=[0])
            gpu.dispatch(push=[number])
        gpu.execute(secondary)
        if number % 20 == 0:
            buffers.append(gpu.finish())
    for buffer in buffers:
        gpu.submit(buffer, wait="never")
    gpu.submit(wait="queue")

    gpu.expect.printf("slot 0", n=BUFFERS)
    for number in range(1, BUFFERS + 1):
        gpu.expect.printf(f"slot {number}")
        where = {"command_buffer": f"buffer {number}", "command_index": number % 3}
        gpu.expect.error("buffer-bounds", offset=4 * number, count=1, **where)
