# SPDX-License-Identifier: MIT
"""Element 0 of a low binding has its own place in the shadow, which must agree with the rest."""

from harness import Array, Case, Shader

HEADS = 29

GATHER = Shader(
    "gather.comp",
    f"""
layout(push_constant) uniform Push {{ uint which, i; }};
layout(binding = 0) buffer Out {{ uint answers[4]; }};
layout(binding = 1) buffer Pair {{ uint word[]; }} pair[2];
layout(binding = {HEADS - 1}) buffer Last {{ uint last[]; }};
layout(binding = {HEADS}) buffer Beyond {{ uint beyond[]; }};
void main() {{
   answers[0] = pair[0].word[0];
   answers[1] = pair[which].word[0];
   answers[2] = last[i];
   answers[3] = beyond[i];
}}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers = gpu.buffer("answers", [9] * 4)
    pair = [gpu.buffer(name, [word]) for name, word in (("first", 1), ("second", 2))]
    last, beyond = gpu.buffer("last", [3]), gpu.buffer("beyond", [4, 5])
    table = gpu.set(
        answers, Array(pair, partial=True, after_bind=True), *[None] * (HEADS - 3), last, beyond
    )
    gpu.use(GATHER, sets=[table])
    gpu.dispatch(push=[1, 0])
    gpu.submit()
    answers.expect([1, 2, 3, 4])

    gpu.dispatch(push=[0, 1])
    commands = gpu.finish()
    pair[0].destroy()
    gpu.submit(commands)
    for at in "pair[0]", "pair[which]":
        gpu.expect.error("descriptor-invalid", at=at, resource={"name": "first", "freed": True})
    gpu.expect.error("buffer-bounds", binding=HEADS - 1, limit=4, resource={"name": "last"})
    answers.expect([0, 0, 0, 5])

    table.write(1, gpu.buffer("replacement", [8]), element=0)
    gpu.dispatch(push=[0, 0])
    gpu.submit()
    answers.expect([8, 8, 3, 4])
