# SPDX-License-Identifier: MIT
"""Multiply-adds that fusing changes are ranked by their largest difference, which is exact."""

import random
import struct
from fractions import Fraction

from harness import Case, Shader

FORMS = Shader(
    "forms.comp",
    """
layout(push_constant) uniform Push { float g, s, h, t, third, two; };
layout(binding = 0) writeonly buffer Out { float r[]; };
void main() {
   r[0] = dot(vec2(third, g), vec2(two + 1, -h));
   float square = g * g;
   r[1] = s - square;
   r[2] = two * two + g;
   precise float pinned = t - h * h;
   r[3] = pinned;
   r[4] = two > 2 ? t - g * h : 0;
}
""",
)

# In each size, one invocation goes through several triples.
SIZES = Shader(
    "sizes.comp",
    """
layout(local_size_x = 2) in;
layout(push_constant) uniform Push { uint first, turns; float zero; };
layout(binding = 0) writeonly buffer Out { float results[34]; double r[]; };
layout(binding = 1) readonly buffer In { double v[]; };
void main() {
   for (uint turn = 0; turn < turns; turn++) {
      uint i = 9 * (first + 2 * turn + gl_LocalInvocationIndex), o = 3 * gl_LocalInvocationIndex;
      r[o] = float16_t(v[i]) * float16_t(v[i + 1]) + float16_t(v[i + 2]); // e
      r[o + 1] = float(v[i + 3]) * float(v[i + 4]) + float(v[i + 5]); // f
      r[o + 2] = v[i + 6] * v[i + 7] + v[i + 8]; // d
   }
"""
    # With this many sites, a driver may report through a function.
    + "".join(f"   results[{term}] = zero * zero + {term};\n" for term in range(1, 33))
    + "}",
)

# By struct's letter for the size.
PRECISION = {"e": 11, "f": 24, "d": 53}
DISPATCHES, TURNS = 40, 2


def rounded(value: Fraction, size: str) -> float:
    # The denominator is a power of two.
    exponent = value.numerator.bit_length() - value.denominator.bit_length() + 1
    unit = Fraction(2) ** (exponent - PRECISION[size])
    return float(round(value / unit) * unit)


def ulps(triple: list[float], size: str) -> int:
    def ordinal(value: float) -> int:
        number = int.from_bytes(struct.pack(f"<{size}", abs(value)), "little")
        return -number if value < 0 else number

    a, b, c = map(Fraction, triple)
    unfused = rounded(Fraction(rounded(a * b, size)) + c, size)
    return min(abs(ordinal(unfused) - ordinal(rounded(a * b + c, size))), 2**32 - 1)


def triple(rng: random.Random, size: str, dispatch: int) -> list[float]:
    if dispatch == 0:
        # a * b + c lies just below a tie, onto which rounding twice would move it.
        step = 2.0 ** (1 - PRECISION[size])
        return [1 + step, (1 - step) / 2, 1 / step + 1]
    a, b = (rounded(Fraction(rng.uniform(16, 64) * rng.choice([-1, 1])), size) for _ in "ab")
    nearness = 1 + rng.choice([-1, 1]) * 2.0 ** -rng.randrange(PRECISION[size])
    return [a, b, rounded(Fraction(-a * b * nearness), size)]


def test(case: Case) -> None:
    gpu = case.start("shaderFloat64", words="contraction")
    near_one, its_square = 1 + 2.0**-12, 1 + 2.0**-11
    gpu.use(FORMS, bindings=[gpu.buffer("results", [0] * 5)])
    gpu.dispatch(push=[near_one, its_square, near_one, its_square, 1 / 3, 2.0])
    gpu.submit()

    message = '* by up to 864,026,624 ULPs (here from 0 to -5.9604645e-08); "precise" pins it'
    gpu.expect.warning(check="contraction", at="s - square", ulps=0x33800000, message=message)
    gpu.expect.warning(check="contraction", at="dot(", ulps=1024)

    rng = random.Random(1)
    batches = [
        [{size: triple(rng, size, dispatch) for size in PRECISION} for _ in range(2 * TURNS)]
        for dispatch in range(DISPATCHES)
    ]
    values = [value for batch in batches for item in batch for v in item.values() for value in v]
    operands = gpu.buffer("operands", [struct.pack("<d", value) for value in values])
    gpu.use(SIZES, bindings=[gpu.buffer("results", [0] * 46), operands])
    for dispatch in range(DISPATCHES):
        gpu.dispatch(push=[dispatch * 2 * TURNS, TURNS, 0.0])
    gpu.submit()

    largest = dict.fromkeys(PRECISION, 0)
    for index, batch in enumerate(batches):
        for size in PRECISION:
            most = max(ulps(item[size], size) for item in batch)
            largest[size] = max(largest[size], most)
            gpu.expect.warning(at=f"// {size}", command_index=index, ulps=most, n=int(most > 0))

    gpu.exit()
    ranking = gpu.expect.stderr(r"ULPs? +at \w+\.comp:\d+", n=5)
    if gpu.expect.executes:
        figures = [int(line.split()[0].replace(",", "")) for line in ranking]
        assert figures == sorted([0x33800000, 1024, *largest.values()], reverse=True), ranking
