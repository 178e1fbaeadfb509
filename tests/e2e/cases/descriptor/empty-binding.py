# SPDX-License-Identifier: MIT
"""A copy that starts in a binding without descriptors goes on in the next."""

from harness import Array, Case, Shader, Type

READ = Shader(
    "read.comp",
    """
layout(push_constant) uniform Push { uint slot; };
layout(binding = 0) buffer Answers { uint answers[]; };
layout(binding = 2) buffer Source { uint words[]; };
void main() {
   answers[slot] = words[slot];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    answers, empty = gpu.buffer("answers", [9, 9]), Array([], type=Type.STORAGE)
    source = gpu.set(empty, gpu.buffer("word", [7]))
    table = gpu.set(answers, empty, Array([None], type=Type.STORAGE))
    table.copy(to=(1, 0), source=source, at=(0, 0))

    gpu.use(READ, sets=[table])
    gpu.dispatch(push=[0])
    gpu.dispatch(push=[1])
    gpu.submit()

    gpu.expect.error("buffer-bounds", limit=4, resource={"name": "word"}, command_index=1)
    answers.expect([7, 0])
