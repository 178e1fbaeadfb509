# SPDX-License-Identifier: MIT
"""Each line of the sample suppression file silences its finding, and no other."""

from pathlib import Path

import harness
from harness import Case, Shader

SAMPLE = Path(harness.__file__).resolve().parents[2] / "samples/v1/suppressions.txt"

TWICE = Shader(
    "twice.comp",
    """
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   items[1] = 1;
   items[2] = 2;
}
""",
)
LOCAL = Shader(
    "local.comp",
    """
layout(binding = 0) buffer Data { uint items[]; };
void main() {
   uint pair[2] = { 1, 2 };
   items[0] = pair[items[0] + 2];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(env={"MESA_GPU_AV_SUPPRESS": str(SAMPLE)})
    for shader, name in (TWICE, "ours"), (TWICE, "third-party cache"), (LOCAL, "pair"):
        gpu.use(shader, bindings=[gpu.buffer(name, [0])])
        gpu.dispatch()
    gpu.submit()
    gpu.exit()

    gpu.expect.error("buffer-bounds", line=6, resource={"name": "ours"})
    gpu.expect.summary(suppressed=4)
    gpu.expect.stderr("ignoring", n=0)
