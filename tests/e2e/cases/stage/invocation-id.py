# SPDX-License-Identifier: MIT
"""The invocation is the global id, in all three dimensions."""

from harness import Case, Shader

NEEDLE = Shader(
    "needle.comp",
    """
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   atomicAdd(items[gl_GlobalInvocationID == uvec3(9, 7, 3) ? 1 : 0], 1);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("data", [0])
    gpu.use(NEEDLE, bindings=[data])
    gpu.dispatch(3, 3, 3)
    gpu.submit()

    gpu.expect.error("buffer-bounds", invocation=[9, 7, 3], count=1)
    data.expect([27 * 24 - 1])
