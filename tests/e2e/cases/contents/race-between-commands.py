# SPDX-License-Identifier: MIT
"""Two commands race on the bytes that both touch, unless a barrier of the right kind is between."""

from collections.abc import Callable

from harness import Case, Shader, barriers, transfers

TOUCH = Shader(
    "touch.comp",
    """
layout(buffer_reference) buffer Words { uint words[]; };
layout(push_constant) uniform Push { Words pointer; uint mode, i; };
layout(binding = 0) buffer Data { uint items[]; };
layout(binding = 1) buffer Out { uint r; };
void main() {
   if (mode == 0)
      items[i] = 1;
   else if (mode == 1)
      atomicAdd(r, items[i]);
   else
      pointer.words[i] = 2;
}
""",
)
STORE, LOAD, POINTER = range(3)


def test(case: Case) -> None:
    gpu = case.start(words="1,memory-race")
    data, spare = gpu.buffer("data", [0] * 1024), gpu.buffer("spare", [0] * 4)
    image = gpu.image("image")
    gpu.use(TOUCH, bindings=[data, gpu.buffer("result", [0])])

    def touch(mode: int, i: int = 300) -> Callable[[], None]:
        return lambda: gpu.dispatch(push=[data.address(), mode, i])

    def run(*steps: Callable[[], None]) -> None:
        with gpu.barriers(None):
            for step in steps:
                step()
        gpu.barrier()
        gpu.submit()

    def fill(offset: int) -> Callable[[], None]:
        return lambda: transfers.fill(gpu, data, offset, 400)

    def copy_out(offset: int) -> Callable[[], None]:
        return lambda: transfers.copy(gpu, data, offset, spare, 0, 8)

    def image_barrier() -> None:
        transfers.image_barrier(gpu, image)

    run(touch(STORE), gpu.barrier, touch(LOAD), touch(LOAD), image_barrier, touch(POINTER))
    run(touch(STORE), gpu.event_barrier, touch(LOAD))
    run(touch(STORE), touch(LOAD, 299), touch(POINTER, 301))
    run(fill(800), touch(LOAD), fill(1204))
    run(touch(STORE), copy_out(1192), gpu.barrier, touch(STORE), copy_out(1204))
    run(touch(LOAD), lambda: gpu.barrier(barriers.ONLY_EXECUTION), touch(STORE))

    missing = "races with the store of vkCmd*: a global or buffer memory barrier is missing *"
    run(touch(POINTER), image_barrier, touch(LOAD))
    gpu.expect.warning(
        check="memory-race",
        at="atomicAdd",
        message=f"load at offset 1200 of items {missing}",
        command_index=1,
        other={
            "command": "vkCmdDispatch",
            "command_index": 0,
            "line": gpu.expect.position("= 2")["line"],
        },
    )

    run(touch(LOAD), touch(POINTER))
    gpu.expect.warning(
        check="memory-race",
        at="= 2",
        message="*an execution dependency is missing*",
        resource={"name": "data"},
    )

    # A transfer has no number, and takes none.
    run(fill(804), touch(STORE))
    gpu.expect.warning(
        check="memory-race",
        at="items[i] = 1",
        command_index=0,
        other={"command": "vkCmdFillBuffer"},
    )

    run(touch(STORE), copy_out(1196))
    gpu.expect.warning(
        check="memory-race",
        command="vkCmdCopyBuffer",
        message=f"load * {missing}",
        resource={"name": "data"},
    )
