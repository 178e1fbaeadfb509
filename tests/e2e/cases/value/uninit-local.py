# SPDX-License-Identifier: MIT
"""An unset value is reported where it is used, and not where it is copied or thrown away."""

from harness import Case, Shader

LOCALS = Shader(
    "locals.comp",
    """
layout(push_constant) uniform Push { uint n; };
layout(binding = 0) buffer Out { float r[]; };
struct Hit { float t; vec2 uv; };
void main() {
   float total;
   if (n > 3)
      total = 0;
   r[0] = total + 1;

   float steps[4];
   for (uint i = 0; i < n; i++)
      steps[i] = i;
   r[1] = steps[3] * 2;
   r[2] = steps[2] * 3;

   vec2 pair;
   pair.x = n;
   if (n == 4)
      pair.y = 1;
   vec2 copied = pair;
   r[3] = copied.x * 4;
   if (copied.y > 0)
      r[4] = 1;

   Hit hit;
   hit.t = n;
   Hit other = hit;
   r[5] = n < 9 ? other.t : other.uv.x * 5;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="uninit-local,nan")
    gpu.use(LOCALS, bindings=[gpu.buffer("results", [0] * 6)])
    gpu.dispatch(push=[4])
    gpu.dispatch(push=[3])
    gpu.submit()
    for at, name in ("total + 1", "total"), ("steps[3]", "steps"), ("copied.y > 0", "pair"):
        gpu.expect.warning(check="uninit-local", at=at, variable=name, command_index=1)
