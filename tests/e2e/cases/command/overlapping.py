# SPDX-License-Identifier: MIT
"""A secondary that is pending in two primaries is reported under the one in which it failed."""

from harness import Case, Shader

APPEND = Shader(
    "append.comp",
    """
layout(binding = 0) buffer List { uint count; uint items[]; };
void main() {
   items[count++] = 5;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    data = gpu.buffer("list", [0, 0])
    pipeline = gpu.pipeline(APPEND, bindings=[data])
    with gpu.secondary("append") as secondary:
        gpu.bind(pipeline)
        gpu.dispatch()

    primaries = []
    for name in "fits", "overflows":
        with gpu.label(name):
            gpu.execute(secondary)
        primaries.append(gpu.finish())
    gpu.submit(primaries[0], wait="never")
    gpu.submit(primaries[1], wait="queue")

    # A GPU may have both at once, and the finding then goes to the first.
    (error,) = gpu.expect.error("buffer-bounds", at="items[count++]", offset=8, count=1)
    assert error["labels"] == ["overflows"] or not gpu.limits["isCpu"], error
    data.expect([2, 5])
