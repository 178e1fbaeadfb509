# SPDX-License-Identifier: MIT
"""Invocations and dispatches are counted exactly: partial subgroups, indirect and repeated ones."""

from harness import PRESENT, Case, Shader, at_least

COUNT = Shader(
    "count.comp",
    """
layout(local_size_x = 3, local_size_y = 7) in;
layout(binding = 0) buffer Out { uint total; };
void main() {
   atomicAdd(total, 1);
   if (gl_LocalInvocationIndex % 2 == 0)
      return;
   atomicAdd(total, 0);
}
""",
)


def test(case: Case) -> None:
    for words, env in ("1", {}), ("time", {}), (None, {"MESA_SHADER_TIME": "1"}):
        gpu = case.start(words=words, env=env)
        total = gpu.buffer("total", [0])
        gpu.use(COUNT, bindings=[total], names=["counter"])
        gpu.dispatch(2, 3, 2)
        gpu.dispatch_indirect(gpu.buffer("groups", [5, 1, 1]))
        commands = gpu.finish()
        for _ in range(3):
            gpu.submit(commands)
        invocations = 3 * (12 + 5) * 21
        total.expect([invocations])
        gpu.exit()

        gpu.expect.time()
        gpu.expect.time(
            api="vulkan",
            stage="compute",
            shader=PRESENT,
            entry="main",
            name="counter",
            invocations=invocations,
            draws=6,
            cycles=at_least(1),
            unit={"ns", "clocks"},
            with_checks=words == "1",
        )
