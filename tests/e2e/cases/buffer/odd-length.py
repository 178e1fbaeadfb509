# SPDX-License-Identifier: MIT
"""All that length() counts may be used, though a driver rounds the range up.  No more may."""

from harness import Case, Shader

COPY = Shader(
    "copy.comp",
    """
layout(push_constant) uniform Push { int more; };
layout(binding = 0) readonly buffer In { uint8_t source[]; };
layout(binding = 1) writeonly buffer Copy { uint8_t copy[]; };
layout(binding = 2) writeonly buffer Out { uint count; };
void main() {
   count = source.length();
   for (int i = 0; i < source.length() + more; i++) {
      uint8_t item = source[i];
      copy[i] = item;
   }
}
""",
)

BLIND = Shader(
    "blind.comp",
    """
layout(push_constant) uniform Push { int i; };
layout(binding = 0) writeonly buffer Out { uint8_t bytes[]; };
void main() { bytes[i] = uint8_t(1); }
""",
)


def test(case: Case) -> None:
    for words in None, "1":
        gpu = case.start(words=words)
        source = gpu.buffer("source", [bytes(range(1, 13))])
        for size in 5, 6, 7, 8:
            copy, count = gpu.buffer(f"copy {size}", [0] * 3), gpu.buffer("count", [0])
            gpu.use(COPY, bindings=[source.storage(size), copy.storage(size), count])
            gpu.dispatch(push=[0])
            gpu.submit()
            length = size + -size % gpu.range_granule
            count.expect([length])
            copy.expect([bytes(range(1, length + 1)).ljust(12, b"\0")])
            if not words:
                continue

            gpu.dispatch(push=[1])
            gpu.submit()
            for at in "= source[i]", "copy[i] =":
                gpu.expect.error("buffer-bounds", at=at, offset=length, limit=size)

    # A shader that asks for no length is held to the very byte.
    data = gpu.buffer("data", [0] * 2)
    gpu.use(BLIND, bindings=[data.storage(5)])
    gpu.dispatch(push=[4])
    gpu.dispatch(push=[5])
    gpu.submit()
    gpu.expect.error("buffer-bounds", at="bytes[i]", offset=5, limit=5)
    data.expect([0, 1])
