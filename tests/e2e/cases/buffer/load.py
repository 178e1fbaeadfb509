# SPDX-License-Identifier: MIT
"""A load past the range gives zero, though the buffer goes on.  One record covers all who fail."""

from harness import Case, Shader

GATHER = Shader(
    "gather.comp",
    """
layout(local_size_x = 16) in;
layout(binding = 0) buffer Out { uint copies[]; };
layout(set = 1, binding = 3) readonly buffer In { uint originals[]; };
void main() {
   uint i = gl_GlobalInvocationID.x;
   uint value = originals[i];
   copies[i] = value;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    copies, originals = gpu.buffer("copies", [9] * 32), gpu.buffer("originals", range(100, 132))
    gpu.use(GATHER, sets=[gpu.set(copies), gpu.set(None, None, None, originals.storage(21 * 4))])
    gpu.dispatch(2)
    gpu.submit()

    for error in gpu.expect.error(
        "buffer-bounds", at="= originals[i]", access="load", set=1, binding=3, limit=84, count=11
    ):
        assert error["invocation"][0] in range(21, 32)
        assert error["offset"] == 4 * error["invocation"][0]
    copies.expect([*range(100, 121)] + [0] * 11)
