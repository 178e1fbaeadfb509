# SPDX-License-Identifier: MIT
"""An access that is partly outside, and one to its inside part, each have their own outcome."""

from harness import Case, Shader

# 20 bytes are bound, so only the first word of each place below is inside.
DECLARATIONS = """
struct Pair { uint first, second; };
layout(binding = 0) buffer Out { uint results[]; };
layout(binding = 1) restrict buffer Vectors { uvec2 vectors[]; };
layout(binding = 2) restrict buffer Pairs { Pair pairs[]; };
layout(binding = 3) uniform Constants { uvec4 skipped, constant; };
layout(buffer_reference, buffer_reference_align = 8) restrict buffer Far { Pair items[]; };
layout(push_constant) uniform Push { Far pointer; uint i; };
"""

# The whole, its type and its first word, and the check that finds it.
PLACES = [
    ("vectors[i]", "uvec2", "x", "buffer-bounds"),
    ("pairs[i]", "Pair", "first", "buffer-bounds"),
    ("far.items[i]", "Pair", "first", "address-bounds"),
]
UNIFORM = ("constant", "uvec4", "x", "buffer-bounds")

WHOLE_LOAD = "{kind} copy = {whole}; // bad\nresults[0] = copy.{word};"
PART_LOAD = "results[1] = {whole}.{word};"
WHOLE_STORE = "{whole} = {kind}(66, 77); // bad"
PART_STORE = "{whole}.{word} = 55;"


def run(case, place, statements, results, word):
    whole, kind, member, check = place
    body = "\n".join(statements).format(whole=whole, kind=kind, word=member)
    shader = Shader("overlap.comp", f"{DECLARATIONS}void main() {{\nFar far = pointer;\n{body}\n}}")

    gpu = case.start()
    out, data = gpu.buffer("out", [9, 9]), gpu.buffer("data", [1, 2, 3, 4, 5, 6], size=20)
    gpu.use(shader, bindings=[out, data, data, data.uniform()])
    gpu.dispatch(push=[data.address(), 2])
    gpu.submit()

    gpu.expect.error(check, at="// bad", size=16 if place is UNIFORM else 8)
    out.expect(results)
    data.expect([1, 2, 3, 4, word, 6])


def test(case: Case) -> None:
    for place in *PLACES, UNIFORM:
        run(case, place, [WHOLE_LOAD, PART_LOAD], [0, 5], 5)
        run(case, place, [PART_LOAD, WHOLE_LOAD], [0, 5], 5)

    for place in PLACES:
        run(case, place, [PART_STORE, WHOLE_LOAD], [0, 9], 55)
        run(case, place, [WHOLE_STORE, PART_LOAD], [9, 5], 5)
        run(case, place, [PART_STORE, WHOLE_STORE], [9, 9], 55)
