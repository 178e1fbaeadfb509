# SPDX-License-Identifier: MIT
"""A uniform block is held to the bound range, and not to the size that the shader declares."""

from harness import Case, Shader, floats

LIGHTS = Shader(
    "lights.comp",
    """
layout(push_constant) uniform Push { uint light; };
layout(binding = 0) buffer Out { vec4 shades[]; };
layout(binding = 1) uniform Lights { vec4 colors[8]; };
void main() {
   vec4 color = colors[light];
   shades[light - 2] = color;
}
""",
)


def test(case: Case) -> None:
    gpu = case.start()
    shades, lights = gpu.buffer("shades", [9] * 8), gpu.buffer("lights", floats(32))
    gpu.use(LIGHTS, bindings=[shades, lights.uniform(48)])
    gpu.dispatch(push=[2])
    gpu.dispatch(push=[3])
    gpu.submit()

    gpu.expect.error(
        "buffer-bounds",
        at="= colors[light]",
        vuid="VUID-vkCmdDispatch-uniformBuffers-06935",
        offset=48,
        size=16,
        limit=48,
        command_index=1,
    )
    shades.expect(floats(4, 8) + [0] * 4)
