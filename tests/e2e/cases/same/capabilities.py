# SPDX-License-Identifier: MIT
"""The application keeps every limit and feature, every descriptor set and its push constants."""

from harness import Case, Shader


def every_set(count: int) -> Shader:
    blocks = "".join(
        f"layout(set = {n}, binding = 0) buffer B{n} {{ uint b{n}; }};\n" for n in range(count)
    )
    stores = "".join(f"b{n} = pushed[{31 - n}];\n" for n in range(count))
    push = "layout(push_constant) uniform Push { uint pushed[32]; };\n"
    return Shader("sets.comp", f"{push}{blocks}void main() {{\n{stores}}}\n")


def test(case: Case) -> None:
    for words in None, "all":
        gpu = case.start(words=words)
        case.expect_same("the limits and features", gpu.ask("capabilities"))

        buffers = [
            gpu.buffer("", [0]) for _ in range(min(gpu.limits["maxBoundDescriptorSets"], 32))
        ]
        gpu.use(every_set(len(buffers)), sets=[gpu.set(buffer) for buffer in buffers])
        gpu.dispatch(push=range(100, 132))
        gpu.submit()
        for index, buffer in enumerate(buffers):
            buffer.expect([131 - index])
