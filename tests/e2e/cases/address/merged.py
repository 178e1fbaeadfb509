# SPDX-License-Identifier: MIT
"""Members share one look-up, yet only the invocations and members that are outside fail."""

from harness import Case, Shader

READ = Shader(
    "read.comp",
    """
layout(local_size_x = 4) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Triple { uint a, b, c; };
layout(push_constant) uniform Push { uint64_t start; uint stride; uint with_c; };
layout(binding = 0) buffer Out { uint sums[4]; };
void main() {
   Triple triple = Triple(start + stride * gl_LocalInvocationIndex);
   uint sum = 10 * triple.b;
   sum += triple.a;
   if (with_c != 0)
      sum += 100 * triple.c;
   sums[gl_LocalInvocationIndex] = sum;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start(words="checks,stats")
    data = gpu.buffer("data", [1, 2, 3, 4, 5, 6, 7], size=20)
    sums = gpu.buffer("sums", [0] * 4)
    gpu.use(READ, bindings=[sums])

    gpu.dispatch(push=[data.address(), 4, 0])
    gpu.submit()
    sums.expect([21, 32, 43, 54])
    gpu.expect.stderr("2 merged")

    gpu.dispatch(push=[data.address(), 4, 1])
    gpu.submit()
    sums.expect([321, 432, 543, 54])
    gpu.expect.error(
        "address-bounds", at="triple.c", address=data.address(20), invocation=[3], count=1
    )

    gpu.dispatch(push=[data.address(16), 0, 0])
    gpu.submit()
    sums.expect([5] * 4)
    gpu.expect.error("address-bounds", at="triple.b", address=data.address(20), count=4)
