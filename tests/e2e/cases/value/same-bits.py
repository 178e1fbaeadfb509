# SPDX-License-Identifier: MIT
"""The checks that read floats change none, where a second reader would stop an inexact rule."""

from harness import Case, Shader

FRAGILE = Shader(
    "fragile.comp",
    """
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Out { float results[][32]; };
layout(binding = 1) readonly buffer In { vec4 inputs[]; };
void main() {
   uint i = gl_LocalInvocationIndex;
   float a = inputs[i].x, b = inputs[i].y, c = inputs[i].z, d = inputs[i].w;
   results[0][i] = a * b + a * c;
   results[1][i] = c * d * 0.3 * 7.7;
   results[2][i] = (b + d + 1000.1) - 1000;
   results[3][i] = exp2(a) * exp2(b) + 1 / sqrt(c * b);
   results[4][i] = pow(a * d, 2) + log2(pow(d, c));
   results[5][i] = (a > 1.05 ? sqrt(b * b + 0.1) : d) * 0.7 * c;
   results[6][i] = mix(a, b, smoothstep(c, c + d, 1.5)) + asin(a - b) * atan(c, d);
   float sum = 0;
   for (int k = 1; k <= 32; k++)
      sum += sin(0.37 * k) * sqrt(a * k) + log(1.3 * k) * b;
   results[7][i] = sum;
}
""",
)


def test(case: Case) -> None:
    for words in None, "all,contraction":
        gpu = case.start(words=words)
        results = gpu.buffer("results", [0] * 256)
        inputs = gpu.buffer("inputs", [1 + 1 / n for n in range(3, 131)])
        gpu.use(FRAGILE, bindings=[results, inputs])
        gpu.dispatch()
        gpu.submit()

        case.expect_same("the results", results.words())
        gpu.expect.warning(check="contraction", n=range(1, 9) if words else 0)
