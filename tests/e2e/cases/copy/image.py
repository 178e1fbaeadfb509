# SPDX-License-Identifier: MIT
"""An indirect copy must fit its image and its source's buffer.  A bad one is dropped."""

from harness import U64, Case, Format


def test(case: Case) -> None:
    gpu = case.start("indirectMemoryToImageCopy")
    source = gpu.buffer("source", range(1, 6)).address()

    def copy(start=0, lengths=(3, 0), level=0, offset=(0, 0), extent=(2, 2)):
        image = gpu.image("image", [0], Format.R32_UINT)
        words = [U64(source + start), *lengths, 1, level, 0, 1, *offset, 0, *extent, 1]
        place = {"address": gpu.buffer("", words).address(), "count": 1, "stride": 56}
        gpu.record("copy_to_image_indirect", image=image.image.id, **place)
        gpu.submit()
        return gpu.pixels(image)

    copy().expect([1, 2, 4, 5])
    copy(16, (1, 1), offset=(1, 1), extent=(1, 1)).expect([0, 0, 0, 5])

    for arguments, vuid in [
        ({"start": 2}, "srcAddress-10963"),
        ({"lengths": (1, 0)}, "bufferRowLength-10964"),
        ({"lengths": (0, 1)}, "bufferImageHeight-10965"),
        ({"level": 1}, "imageSubresource-12284"),
        ({"offset": (1, 0)}, "imageOffset-10970"),
        ({"offset": (0, -1)}, "imageOffset-10971"),
        ({"start": 4}, "srcAddress-10968"),
    ]:
        copy(**arguments).expect([0] * 4)
        gpu.expect.error("copy-args", vuid=f"VUID-VkCopyMemoryToImageIndirectCommandKHR-{vuid}")
    gpu.exit()
    gpu.expect.summary(shaders=0)
