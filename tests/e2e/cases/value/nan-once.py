# SPDX-License-Identifier: MIT
"""Infinities that make a NaN are named.  A fault that undefined-op explains has one finding."""

import math

from harness import Case, Shader

MEET = Shader(
    "meet.comp",
    """
layout(push_constant) uniform Push { float far, near, square; };
layout(binding = 0) writeonly buffer Out { float r[]; };
void main() {
   r[0] = far - near;
   r[1] = sqrt(square);
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="nan,undefined-op")
    gpu.use(MEET, bindings=[gpu.buffer("results", [0] * 2)])
    gpu.dispatch(push=[math.inf, -math.inf, 0.0])
    gpu.dispatch(push=[math.inf, math.inf, -1.0])
    gpu.submit()
    message = "* makes a NaN from infinite inputs*"
    gpu.expect.warning(check="nan", at="far - near", message=message, command_index=1)
    gpu.expect.warning(check="undefined-op", at="sqrt", command_index=1)
