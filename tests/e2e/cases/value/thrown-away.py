# SPDX-License-Identifier: MIT
"""A bad value that nothing uses is no finding.  The same value is one where it is used."""

from harness import Case, Shader
from harness.stock import COVER

GUARDS = Shader(
    "guards.comp",
    """
layout(constant_id = 0) const bool ENABLED = false;
layout(push_constant) uniform Push { float x, edge; uint d, least; };
layout(binding = 0) writeonly buffer Out { float r[]; };
float root(float v) { return sqrt(v); }
void main() {
   r[0] = x >= edge ? sqrt(x) : 0; // branch
   r[1] = mix(0.0, 2 * sqrt(x - 1), x >= edge); // select
   float s = sqrt(x - 2); // overwritten
   if (x < edge)
      s = 0;
   r[2] = s;
   float t = sqrt(x - 3); // stored late
   if (x >= edge)
      r[3] = t;
   bool small = sqrt(x - 4) < 1; // and
   r[4] = float(x >= edge && small);
   uint q = 60 / d; // quotient
   r[5] = d >= least ? q : 0;

   float unused = log(x), called = root(x - 5);
   r[6] = sqrt(vec2(x - 6, -x)).y + (ENABLED ? called : 0) + (8u >> (~d & 31));
   r[7] = refract(vec2(1, x + 1), vec2(0, 1), 2 - x).x + asinh(x) + tanh(100 * x);
   r[8] = atan(x, x + 1) + pow(x + 1, 2.5) * pow(-x, 1.5) + length(vec2(x + 1));
}
""",
)

# The last row and column of a 3 x 3 target have helpers beyond them.
EDGES = Shader(
    "edges.frag",
    """
layout(push_constant) uniform Push { float edge; };
layout(location = 0) out vec4 color;
void main() {
   float height = sqrt(3 - gl_FragCoord.x), inner = sqrt(gl_FragCoord.y - 1);
   float slope = dFdx(height);
   if (gl_FragCoord.y < edge)
      discard;
   color = vec4(height, inner, isnan(slope), 1);
}
""",
)


def test(case: Case) -> None:
    for check in "undefined-op", "nan":
        guard(case.start(words=check), check)


def guard(gpu, check: str) -> None:
    gpu.use(GUARDS, bindings=[gpu.buffer("results", [0] * 9)])
    gpu.dispatch(push=[-1.0, 0.0, 0, 1])
    gpu.dispatch(push=[-1.0, -1.0, 0, 0])
    gpu.submit()

    if check == "undefined-op":
        gpu.expect.error("undefined-op", at="// quotient", command_index=1)
    for line in "branch", "select", "overwritten", "stored late", "and":
        gpu.expect.warning(check=check, at=f"// {line}", command_index=1)

    gpu.target(side=3)
    gpu.use(COVER, EDGES)
    gpu.draw(push=[1.0])
    gpu.draw(push=[0.0])
    gpu.submit()
    gpu.expect.warning(check=check, at="inner = sqrt", command_index=1, count=3)
