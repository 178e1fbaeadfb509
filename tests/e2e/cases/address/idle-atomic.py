# SPDX-License-Identifier: MIT
"""A blocked atomic gives zero, even one that changes nothing and follows a store."""

from harness import Case, Shader

PEEK = Shader(
    "peek.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words words; uint i; };
layout(binding = 0) buffer Out { uint seen[]; };
void main() {
   words.at[i] = 7;
   uint word = atomicAdd(words.at[i], 0);
   seen[i] = word;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    seen, words = gpu.buffer("seen", [9, 9]), gpu.buffer("words", [0, 0], size=4)
    gpu.use(PEEK, bindings=[seen])
    for i in range(2):
        gpu.dispatch(push=[words.address(), i])
    gpu.submit()
    for at in "= 7", "atomicAdd":
        gpu.expect.error("address-bounds", at=at, command_index=1)
    seen.expect([7, 0])
