# SPDX-License-Identifier: MIT
"""We change no float: not by fusing, nor by keeping a loop from being unrolled and folded."""

from harness import Case, Shader

# Folded, sin() is the C library's; at run time it is the driver's.  The lengths lie on both sides
# of the compiler's limit, so that one loop is only just unrolled.
LOOP = """
   sum = 0;
   for (int k = 0; k < TURNS; k++)
      sum += sin(0.37 * k + TURNS) * weights[k] + cos(1.3 * k) * inputs[k] * gains[k & 3];
   results[TURNS] = sum;
"""
WAVES = Shader(
    "waves.comp",
    """
layout(binding = 0) buffer Out { float results[]; };
layout(binding = 1) readonly buffer In { float weights[36]; float inputs[]; };
void main() {
   float sum, gains[4] = float[](inputs[0], inputs[1], inputs[2], inputs[3]);
   results[0] = inputs[4] * inputs[5] + inputs[6];
   results[1] = fma(inputs[4], inputs[5], -(inputs[4] * inputs[5]));
"""
    + "".join(LOOP.replace("TURNS", str(turns)) for turns in (8, 16, 24, 28, 32, 33))
    + "}",
)


def test(case: Case) -> None:
    for words in None, "1", "time", "lines":
        gpu = case.start(words=words)
        results = gpu.buffer("results", [0] * 34)
        gpu.use(WAVES, bindings=[results, gpu.buffer("inputs", [1 + 1 / n for n in range(3, 75)])])
        gpu.dispatch()
        gpu.submit()

        assert results.words()[32]
        case.expect_same("the results", results.words())
