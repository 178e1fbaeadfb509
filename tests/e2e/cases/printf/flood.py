# SPDX-License-Identifier: MIT
"""A flood from one line starves neither another line nor an error, and every loss is counted."""

from harness import Case, Shader, at_least

GROUPS, WIDTH = 3000, 100
FLOOD = Shader(
    "flood.comp",
    """
layout(local_size_x = 100) in;
layout(binding = 0) buffer Data { uint arrived; uint items[]; };
void main() {
   debugPrintfEXT("chatter %v4u", uvec4(gl_GlobalInvocationID.x));
   if (atomicAdd(arrived, 1) == gl_NumWorkGroups.x * 100 - 1) {
      debugPrintfEXT("last one out");
      items[1] = 1;
   }
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(FLOOD, bindings=[gpu.buffer("data", [0, 0])])
    gpu.dispatch(GROUPS)
    gpu.submit()
    gpu.exit()

    gpu.expect.printf("last one out")
    gpu.expect.error("buffer-bounds", at="items[1]")
    lost = GROUPS * WIDTH - len(gpu.expect.printf("chatter *", n=at_least(1000)))
    gpu.expect.warning(message="*dropped*", n=int(lost > 0))
    gpu.expect.summary(dropped=lost)
