# SPDX-License-Identifier: MIT
"""A shader that is left out may write anything, and a buffer past the limit is named."""

from harness import Case, Shader, transfers

READ = Shader(
    "read.comp",
    """
layout(binding = 0) buffer Data { uint item; };
layout(binding = 1) buffer Out { uint sum; };
void main() {
   sum += item;
}
""",
)
WRITE = Shader(
    "write.comp", "layout(binding = 0) buffer Data { uint item; };\nvoid main() { item = 1; }"
)


def test(case: Case) -> None:
    gpu = case.start(words="uninit-memory", env={"MESA_GPU_AV_FILTER": "read.comp"})
    transfers.unwritten_buffer(gpu, "large", (256 << 20) + 4)
    data = transfers.unwritten_buffer(gpu, "data", 4)
    gpu.use(WRITE, bindings=[data])
    gpu.dispatch()
    gpu.use(READ, bindings=[data, gpu.buffer("result", [0])])
    gpu.dispatch()
    gpu.submit()

    gpu.expect.warning(message="a buffer of 257 MiB is left out *")
    gpu.expect.stderr("not checked: unwritten memory, since not every write can be followed")
