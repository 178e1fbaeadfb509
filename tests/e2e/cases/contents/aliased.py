# SPDX-License-Identifier: MIT
"""What one buffer writes, another in the same memory may read, even after the first is gone."""

from harness import Case, Shader, transfers

READ = Shader(
    "read.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Data { uint items[]; };
layout(binding = 1) buffer Out { uint sum; };
void main() {
   sum += items[i];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="uninit-memory")
    result = gpu.buffer("result", [0])
    whole = transfers.unwritten_buffer(gpu, "whole", 1024)
    part = whole.alias("part", 512, 256)
    transfers.fill(gpu, part, 0, 256)
    gpu.barrier()
    gpu.submit()
    part.destroy()

    gpu.use(READ, bindings=[whole, result])
    for i in 128, 191, 127, 192:
        gpu.dispatch(push=[i])
    gpu.use(READ, bindings=[whole.alias("later", 512, 256), result])
    gpu.dispatch(push=[0])
    gpu.submit()

    gpu.expect.warning(check="uninit-memory", offset=508, resource={"name": "whole"})
    gpu.expect.warning(check="uninit-memory", offset=768, resource={"name": "whole"})
