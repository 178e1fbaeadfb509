# SPDX-License-Identifier: MIT
"""The operation that makes a NaN or an infinity is named, and none that passes it on."""

import math

from harness import Case, Shader

MAKERS = Shader(
    "makers.comp",
    """
layout(constant_id = 0) const float SCALE = 0;
layout(push_constant) uniform Push { float large, zero, half_large, poisoned; int turns; };
layout(binding = 0) writeonly buffer Out { float r[]; };
void main() {
   float product = large * -2;
   r[0] = exp2(min(product, 1)) + product;
   r[1] = zero / (zero + zero * large);
   r[2] = poisoned + 1;
   r[3] = normalize(vec3(zero)).y;
   r[4] = float16_t(half_large) * 256.0hf;
   double wide = double(large) * 1e270lf;
   r[5] = float(wide > 0);
   float sum = 0;
   for (int i = 0; i < turns; i++)
      sum += large;
   r[6] = sum;
   r[7] = exp(half_large - 167.0);
   r[8] = turns > 2 ? half_large / SCALE : 0;
   r[9] = turns > 2 ? zero / -SCALE : 0;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start("shaderFloat64", words="nan", env={"MESA_GPU_AV_ON_ERROR": "abort"})
    gpu.use(MAKERS, bindings=[gpu.buffer("results", [0] * 10)])
    gpu.dispatch(push=[1.7e38, 1e-10, 255.0, math.inf, 2])
    gpu.dispatch(push=[2e38, 0.0, 256.0, math.nan, 5])
    gpu.submit()

    for at, message in {
        "large * -2": "a multiplication makes minus infinity from finite inputs (*2e+38*)",
        "zero / (": "a division makes a NaN from finite inputs (0*)",
        "normalize": "a function or matrix operation makes a NaN from finite inputs (0)",
        "(half_large)": "a multiplication in 16 bits makes infinity from finite * (256, 256)",
        "1e270lf": "a multiplication makes infinity from finite inputs (*1e+270*)",
        "167.0": "exp makes infinity from finite inputs (89)",
        "/ SCALE": "a division makes infinity from finite inputs (256, 0)",
        "/ -SCALE": "a division makes a NaN from finite inputs (0, -0)",
        "sum += large": "an addition makes infinity from finite inputs (2e+38, 2e+38)",
    }.items():
        gpu.expect.warning(check="nan", at=at, message=message, command_index=1, count=1)
