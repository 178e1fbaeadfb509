# SPDX-License-Identifier: MIT
"""A format is judged when its shader is compiled, and a print names its command."""

from harness import Case, Shader

TYPES = Shader(
    "types.comp",
    """
layout(push_constant) uniform Push { uint i; float x; };
void main() {
   debugPrintfEXT("good %u %.1f", i, x);
   if (i > 9) {
      debugPrintfEXT("bits %d", x);
      debugPrintfEXT("whole %f", i);
   }
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    gpu.use(TYPES)
    gpu.dispatch(push=[1, 0.5])
    gpu.dispatch(push=[2, 1.5])
    gpu.submit()
    gpu.expect.printf("good 1 0.5", command="vkCmdDispatch", command_index=0)
    gpu.expect.printf("good 2 1.5", command="vkCmdDispatch", command_index=1)
    gpu.expect.warning(message='*"bits %d"*integer specifier is given a float*')
    gpu.expect.warning(message='*"whole %f"*is given an integer*')
