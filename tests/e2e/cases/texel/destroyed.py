# SPDX-License-Identifier: MIT
"""A view is invalid once it, or its buffer, has been destroyed."""

from harness import Array, Case, Shader

FIRST = Shader(
    "first.comp",
    """
layout(push_constant) uniform Push { uint i; };
layout(binding = 0) buffer Out { uint seen[]; };
layout(binding = 1) uniform usamplerBuffer tables[3];
void main() {
   seen[i] = texelFetch(tables[i], 0).x;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    seen = gpu.buffer("seen", [9] * 3)
    buffers = [gpu.buffer("", [4]) for _ in range(3)]
    views = [buffer.texels(f"view {n}", 1) for n, buffer in enumerate(buffers)]
    gpu.use(FIRST, bindings=[seen, Array(views, partial=True)])
    views[0].destroy()
    buffers[1].destroy()
    for index in range(3):
        gpu.dispatch(push=[index])
    gpu.submit()

    gpu.expect.error("descriptor-invalid", index=0, resource={"name": "view 0"})
    gpu.expect.error("descriptor-invalid", index=1)
    seen.expect([0, 0, 4])
