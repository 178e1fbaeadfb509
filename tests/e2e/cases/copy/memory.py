# SPDX-License-Identifier: MIT
"""An indirect copy must be aligned and stay in its buffers.  A bad one is dropped, alone."""

from harness import U64, Case

_WORDS = 40000  # many steps of the search for a range's end


def test(case: Case) -> None:
    gpu = case.start("indirectMemoryCopy")
    size = 4 * _WORDS
    source = gpu.buffer("source", [7] * 4, size=size)
    whole = gpu.buffer("", size=size + 64)
    target, rest = whole.alias("target", 0, size), whole.alias("next", size, 64)
    whole.destroy()
    done = gpu.buffer("done", [0])
    source.write([7], size - 4)
    start, goal = source.address(), target.address()

    def copy(*arguments: int, count: int = 2) -> None:
        target.write([0] * 4)
        rest.write([0])
        done.write([0])
        words = [*map(U64, arguments), 0, 0, start, done.address(), U64(4)]
        gpu.record("copy_indirect", address=gpu.buffer("", words).address(), count=count, stride=32)
        gpu.submit()
        done.expect([7])
        rest.expect([0])

    copy(start, goal, size)
    target.expect([7], size - 4)
    copy(start + size, 0, 0)

    for arguments, vuid, words in [
        ((start + 2, goal, 4), "srcAddress-10958", "srcAddress * is not a multiple of 4"),
        ((start, goal + 1, 4), "dstAddress-10959", "dstAddress * is not a multiple of 4"),
        ((start, goal, 6), "size-10960", "the size 6 is not a multiple of 4"),
        ((0, goal, 4), "srcAddress-12211", "the source, * goes through a null pointer"),
        ((start + 4, goal, size), "srcAddress-12211", f"the source, {size} * ends 4 bytes past*"),
        ((start, goal + 4, size), "dstAddress-12212", "the destination, * ends 4 bytes past*"),
        ((start, goal, 1 << 62), "srcAddress-12211", "the source, at least *"),
    ]:
        copy(*arguments)
        gpu.expect.error(
            "copy-args",
            message=f"in copy 0, {words}",
            vuid=f"VUID-VkCopyMemoryIndirectCommandKHR-{vuid}",
            command="vkCmdCopyMemoryIndirectKHR",
        )
        target.expect([0] * 4)

    copy(start, goal, 4, count=3)
    gpu.expect.error("copy-args", message="in copy 2, its description, 24 bytes at *")
    gpu.exit()
    gpu.expect.summary(shaders=0)
