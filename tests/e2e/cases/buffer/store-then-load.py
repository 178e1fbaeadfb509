# SPDX-License-Identifier: MIT
"""The compiler must not forward a blocked store to a load of the same place."""

from harness import Case, Shader

ECHO = Shader(
    "echo.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) restrict buffer Out { uint echoes[]; };
layout(binding = 1) restrict buffer Scratch { uint scratch[]; };
void main() {
   scratch[i] = 44;
   uint echo = scratch[i];
   echoes[i - 3] = echo;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    echoes, scratch = gpu.buffer("echoes", [9, 9]), gpu.buffer("scratch", [1] * 5, size=16)
    gpu.use(ECHO, bindings=[echoes, scratch])
    gpu.dispatch(push=[3])
    gpu.dispatch(push=[4])
    gpu.submit()

    gpu.expect.error("buffer-bounds", at="= 44", access="store", offset=16)
    gpu.expect.error("buffer-bounds", at="echo = scratch", access="load", offset=16)
    echoes.expect([44, 0])
    scratch.expect([1, 1, 1, 44, 1])
