# SPDX-License-Identifier: MIT
"""Work is told apart by the calls that led to it, whoever has inlined them."""

from harness import Case, Shader

SOURCE = """
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint sums[4]; };
void leaf(uint i) {
   atomicAdd(sums[i], 1); // leaf
}
void twice(uint i) {
   leaf(i); // first
   leaf(i + 1); // second
}
void main() {
   leaf(0); // direct
   if (gl_LocalInvocationIndex < 3)
      twice(1); // nested
}
"""


def test(case: Case) -> None:
    for debug, optimize in ("-g", False), ("-gVS", False), ("-gVS", True):
        gpu = case.start(words="counts")
        gpu.use(
            Shader("calls.comp", SOURCE, debug=debug, optimize=optimize),
            bindings=[gpu.buffer("sums", [0] * 4)],
        )
        gpu.dispatch()
        gpu.submit()
        gpu.exit()

        gpu.expect.record("line", at="// leaf", function="leaf", hits=14, atomics=14)
        for atomics, calls in [
            (8, [("main", "direct")]),
            (3, [("twice", "first"), ("main", "nested")]),
            (3, [("twice", "second"), ("main", "nested")]),
        ]:
            stack = [
                {
                    "function": name,
                    "file": "calls.comp",
                    "line": gpu.expect.position(f"// {at}")["line"],
                }
                for name, at in [("leaf", "leaf"), *calls]
            ]
            gpu.expect.record("stack", stack=stack, atomics=atomics)
