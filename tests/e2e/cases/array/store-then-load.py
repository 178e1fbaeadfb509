# SPDX-License-Identifier: MIT
"""A blocked store is not forwarded to a load of the same bad element."""

from harness import Case, Shader

ECHO = Shader(
    "echo.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uint echoes[][2]; };
shared uint board[4];
void main() {
   uint notes[4];
   notes[i] = 44;
   echoes[i - 3][0] = notes[i];
   board[i] = 55;
   echoes[i - 3][1] = board[i];
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    echoes = gpu.buffer("echoes", [9] * 4)
    gpu.use(ECHO, bindings=[echoes])
    gpu.dispatch(push=[3])
    gpu.dispatch(push=[4])
    gpu.submit()

    for at in "= 44", "= notes[i]", "= 55", "= board[i]":
        gpu.expect.error("array-bounds", at=at, index=4, limit=4)
    echoes.expect([44, 55, 0, 0])
