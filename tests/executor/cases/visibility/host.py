# SPDX-License-Identifier: MIT
"""Within a submission, the host and a shader see each other's writes only once L2 is flushed."""

from harness import Case, Shader
from harness.barriers import ONLY_EXECUTION

FULL = ()

COPY = Shader(
    "copy.comp",
    """
layout(binding = 0) buffer In { uint word; };
layout(binding = 1) buffer Out { uint copy; };
void main() {
   copy = word;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words=None)
    for masks, seen_by_host, seen_by_shader in (ONLY_EXECUTION, 0, 1), (FULL, 1, 2):
        source, copy = gpu.buffer("source", [1]), gpu.buffer("copy", [0])
        gpu.use(COPY, bindings=[source, copy])
        with gpu.barriers(masks):
            gpu.dispatch()
        gpu.signal("event")  # RADV holds a barrier back until such a command
        gate = gpu.gate()
        gpu.barrier(masks)
        gpu.dispatch()

        # The submission returns when it has reached the gate.
        gpu.submit(wait="never")
        copy.expect([seen_by_host])
        source.write([2])
        gpu.open_gate(gate)
        gpu.submit(wait="queue")
        copy.expect([seen_by_shader])
