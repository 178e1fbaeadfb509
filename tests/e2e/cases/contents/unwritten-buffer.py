# SPDX-License-Identifier: MIT
"""A word that nothing wrote is reported where it is used.  Its written neighbour is not."""

from harness import Case, Shader, transfers

READ = Shader(
    "read.comp",
    """
layout(buffer_reference) buffer Words { uint words[]; };
layout(push_constant) uniform Push { Words pointer; uint mode, i; };
layout(binding = 0) buffer Data { uint items[]; };
layout(binding = 1) buffer Out { uint sum, copied; };
void main() {
   if (mode == 0)
      sum += items[i];
   else if (mode == 1)
      sum += pointer.words[i];
   else if (mode == 2)
      copied = items[i];
   else if (mode == 3)
      items[i] = 1;
   else
      pointer.words[i] = 1;
}
""",
)
USE, USE_POINTER, COPY, STORE, STORE_POINTER = range(5)
SHIFT = 256  # the dynamic offset


def test(case: Case) -> None:
    gpu = case.start(words="uninit-memory")
    data = transfers.unwritten_buffer(gpu, "data", 4096)
    result = gpu.buffer("result", [0, 0])
    gpu.use(READ, bindings=[data.storage(2048, dynamic=True), result], offsets=[SHIFT])

    def run(mode: int, i: int) -> None:
        gpu.dispatch(push=[data.address(SHIFT), mode, i])

    run(COPY, 0)
    run(STORE, 100)
    run(STORE_POINTER, 110)
    transfers.fill(gpu, data, SHIFT + 4 * 120, 4)
    transfers.fill(gpu, data, SHIFT + 4 * 130, 4, update=True)
    transfers.copy(gpu, result, 0, data, SHIFT + 4 * 140, 4)
    gpu.barrier()
    data.map_briefly(SHIFT + 4 * 150, 4)
    gpu.submit()

    for i in range(100, 160, 10):
        for mode, at in (USE, "sum += items"), (USE_POINTER, "sum += pointer"):
            for neighbour in i, i + 1, i - 1:
                run(mode, neighbour)
            gpu.submit()
            for command, neighbour in (1, i + 1), (2, i - 1):
                gpu.expect.warning(
                    check="uninit-memory",
                    at=at,
                    message="load at * uses bytes that nothing has written *",
                    command_index=command,
                    **{"offset": 4 * neighbour}
                    if mode == USE
                    else {"address": hex(data.address(SHIFT + 4 * neighbour))},
                )
