# SPDX-License-Identifier: MIT
"""A pointer that is misaligned in one turn of a loop, and outside in another, is both."""

from harness import Case, Shader

FOLLOW = Shader(
    "follow.comp",
    """
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
layout(push_constant) uniform Push { uint turns; };
layout(binding = 0) buffer Data { uint sum; Word pointers[]; };
void main() {
   for (uint i = 0; i < turns; i++) {
      Word word = pointers[i];
      uint value = word.value;
      sum += value;
   }
}
""",
)


def test(case: Case) -> None:
    for offsets in (2, 8, 4), (8, 4, 2):
        gpu = case.start()
        words = gpu.buffer("words", [5, 6, 7], size=8)
        data = gpu.buffer("data", [0, 0, *map(words.address, offsets)])
        gpu.use(FOLLOW, bindings=[data])
        gpu.dispatch(push=[3])
        gpu.submit()

        data.expect([6])
        gpu.expect.error("address-alignment", at="word.value", address=words.address(2), count=1)
        gpu.expect.error("address-bounds", at="word.value", address=words.address(8), count=1)
