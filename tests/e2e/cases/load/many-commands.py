# SPDX-License-Identifier: MIT
"""In 20,000 commands, a site that always fails does not starve one that fails in the last."""

from harness import PRESENT, Case, Shader, between

COMMANDS = 20_000
TWO = Shader(
    "two.comp",
    """
layout(push_constant) uniform Push { uint last; };
layout(binding = 0) buffer Data { uint ran; uint items[]; };
void main() {
   ran++;
   items[1] = 1;
   if (last != 0)
      items[2] = 2;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(env={"MESA_GPU_AV_MAX_REPORTS": "10"})
    data = gpu.buffer("data", [0, 0])
    gpu.use(TWO, bindings=[data])
    for command in range(COMMANDS):
        gpu.dispatch(push=[int(command == COMMANDS - 1)])
    gpu.submit()
    data.expect([COMMANDS, 0])
    gpu.exit()

    gpu.expect.error("buffer-bounds", at="items[1]", n=10)
    gpu.expect.error("buffer-bounds", at="items[2]", command_index=COMMANDS - 1)
    gpu.expect.time(invocations=COMMANDS, draws=COMMANDS)
    gpu.expect.warning(message="*dropped*", n=between(0, 1))
    summary = gpu.expect.summary(errors=PRESENT, dropped=PRESENT)
    assert summary["errors"] + summary["dropped"] == COMMANDS + 1, summary
