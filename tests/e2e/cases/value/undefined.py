# SPDX-License-Identifier: MIT
"""Each operation is silent at the edge of its domain, and reported just beyond it."""

import math

from harness import Case, Shader

# An expression; its a and b at the edge; beyond it; the message.
INTEGERS = [
    ("uint(a) / uint(b)", (7, 1), (7, 0), "an integer is divided by zero"),
    ("int16_t(a) % int16_t(b)", (7, 0x101), (7, 0x10000), "an integer is divided by zero"),
    ("a / b", (1 - 2**31, -1), (-(2**31), -1), "the lowest signed integer is divided by -1*"),
    ("a << b", (1, 31), (1, 32), "a shift by 32 is undefined for a value of 32 bits"),
    ("uint8_t(a) >> b", (1, 7), (1, 8), "a shift by 8 * 8 bits"),
    ("int64_t(a) << b", (1, 63), (1, 64), "a shift by 64 * 64 bits"),
    ("1 << (int64_t(b) << 32)", (1, 0), (1, 1), "a shift by 4294967295 * 32 bits"),
    ("bitfieldExtract(-3, a, b)", (24, 8), (-1, 2), "a bit field at offset -1 with 2 bits *"),
    ("bitfieldInsert(1, 2, a, b)", (32, 0), (25, 8), "a bit field at offset 25 with 8 bits *"),
    ("clamp(3, a, b)", (-1, -1), (1, -1), "*minimum 1 is above its maximum -1"),
    ("clamp(3u, uint(a), uint(b))", (1, -1), (2, 1), "*minimum 2 is above its maximum 1"),
]
FLOATS = [
    ("sqrt(a)", (-0.0, 0.0), (-0.25, 0.0), "sqrt is undefined for -0.25, *"),
    ("sqrt(double(b))", (0.0, 0.0), (0.0, -3.0), "sqrt is undefined for -3, *"),
    ("inversesqrt(float16_t(a))", (0.5, 0.0), (-0.5, 0.0), "inversesqrt is undefined for -0.5*"),
    ("log(vec2(a, b)).y", (0.0, 1e-30), (1.0, 0.0), "a logarithm is undefined for 0, *"),
    ("pow(a, 2)", (0.0, 0.0), (-3.0, 0.0), "pow * base of -3 and an exponent of 2"),
    ("pow(a, b)", (0.0, 1e-30), (0.0, 0.0), "pow * base of 0 and an exponent of 0"),
    ("asin(a)", (-1.0, 0.0), (-1.0000001, 0.0), "asin and acos are undefined for -1.0000001,*"),
    ("acos(b)", (0.0, 1.0), (0.0, 1.5), "asin and acos are undefined for 1.5,*"),
    ("atan(a, b)", (0.0, -1e-30), (0.0, 0.0), "atan is undefined *"),
    ("acosh(a)", (1.0, 0.0), (0.5, 0.0), "acosh is undefined for 0.5,*"),
    ("atanh(a)", (0.9999999, 0.0), (-1.0, 0.0), "atanh is undefined for -1,*"),
    ("mod(a, b)", (1.0, 1e-30), (1.0, 0.0), "mod is undefined for a divisor of 0"),
    ("clamp(1.0, a, b)", (2.0, 2.0), (2.5, 2.0), "*minimum 2.5 is above its maximum 2"),
    ("smoothstep(a, b, 1.0)", (2.0, 2.5), (2.0, 2.0), "*first edge 2 is not below its second, 2"),
    ("int(a) & 5", (-(2.0**31), 0.0), (2.0**31, 0.0), "* does not fit the signed integer*"),
    ("uint(b) & 5", (0.0, -0.99), (0.0, -1.0), "-1 does not fit the unsigned integer*"),
    ("max(a, b)", (math.inf, 1.0), (math.nan, 1.0), "min and max are undefined for * and 1"),
]
ROWS = INTEGERS + FLOATS


def statement(index: int, expression: str) -> str:
    kind, array = ("int", "ints") if index < len(INTEGERS) else ("float", "floats")
    operands = f"{kind} a = {array}[{index}].x, b = {array}[{index}].y;"
    return f"   {{ {operands} results[{index}] = float({expression}); }}\n"


DOMAINS = Shader(
    "domains.comp",
    """
layout(binding = 0) writeonly buffer Out { float results[]; };
layout(binding = 1) readonly buffer Ints { ivec2 ints[]; };
layout(binding = 1) readonly buffer Floats { vec2 floats[]; };
void main() {
"""
    + "".join(statement(index, row[0]) for index, row in enumerate(ROWS))
    + "}",
)


def test(case: Case) -> None:
    gpu = case.start("shaderFloat64", words="undefined-op")
    operands = gpu.buffer("operands", [value for row in ROWS for value in row[1]])
    gpu.use(DOMAINS, bindings=[gpu.buffer("results", [0] * len(ROWS)), operands])
    gpu.dispatch()
    gpu.submit()
    gpu.expect.record("error", n=0)
    gpu.expect.warning(n=0)

    operands.write([value for row in ROWS for value in row[2]])
    gpu.dispatch()
    gpu.submit()
    for expression, _, _, message in ROWS:
        kind = "error" if "divided" in message else "warning"
        gpu.expect.record(kind, check="undefined-op", at=f"float({expression})", message=message)
