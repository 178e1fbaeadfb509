# SPDX-License-Identifier: MIT
"""A fault in a helper names the calls that led to it, and not the helper's other callers."""

from harness import ABSENT, Case, Shader

NESTED = Shader(
    "nested.comp",
    """
layout(push_constant) uniform Push { uint a, b, c; };
layout(binding = 0) buffer Data { uint items[]; };
void poke(uint i) {
   items[i] = 1;
}
void poke_next(uint i) {
   poke(i + 1);
}
void main() {
   poke(a);
   poke_next(b);
   items[c] = 2;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(NESTED, bindings=[gpu.buffer("data", [0] * 4)])
    for push in [0, 3, 0], [4, 0, 0], [0, 0, 4]:
        gpu.dispatch(push=push)
    gpu.submit()

    for command, calls in enumerate([["poke(i + 1)", "poke_next(b)"], ["poke(a)"]]):
        for record in gpu.expect.error("buffer-bounds", at="items[i]", command_index=command):
            lines = [gpu.expect.position(at)["line"] for at in ["items[i]", *calls]]
            assert [call["line"] for call in record["stack"]] == lines
            assert record["stack"][-1]["function"] == "main"
    gpu.expect.error("buffer-bounds", at="items[c]", stack=ABSENT)
    gpu.expect.stderr(r"called from nested.comp:\d+, in main")
