# SPDX-License-Identifier: MIT
"""A store to a range's last word is silent.  One word further is reported in full, and dropped."""

from harness import ABSENT, PRESENT, Case, at_least
from harness.stock import POKE


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("scores", [1] * 80)
    gpu.use(POKE, bindings=[data.storage(24, offset=256)], name="poker", names=["poke module"])
    gpu.dispatch(push=[5])
    gpu.dispatch(push=[6])
    gpu.submit()

    gpu.expect.error(
        "buffer-bounds",
        at="words[slot] = 5",
        vuid="VUID-vkCmdDispatch-storageBuffers-06936",
        message="*4 bytes*",
        access="store",
        offset=24,
        size=4,
        limit=24,
        count=1,
        index=6,
        address=ABSENT,
        suppress="buffer-bounds:poke.comp:6",
        api="vulkan",
        stage="compute",
        shader=PRESENT,
        entry="main",
        name="poke module",
        spirv_offset=at_least(20),
        variable=PRESENT,
        invocation=[0, 0, 0],
        set=0,
        binding=0,
        resource={"name": "scores", "handle": data.handle, "size": 320},
        command="vkCmdDispatch",
        command_index=1,
        command_buffer="main commands",
        pipeline="poker",
    )
    data.expect([1] * 69 + [5] + [1] * 10)
