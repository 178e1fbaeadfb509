# SPDX-License-Identifier: MIT
"""No check keeps a resource active or holds it in its stage, and the hidden buffer shows
nowhere.
"""

from harness.opengl import glsl

VERTEX = glsl(
    "dead.vert",
    """
layout(location = 3) in int slot;
layout(std430, binding = 1) readonly buffer Unread { vec4 stored[]; };
uniform int pick, rounds, moved, flag;
uniform vec4 table[4], colors[2];
uniform sampler2D layers[2];
out vec4 unread;
flat out vec4 tint;
void main() {
   vec4 local[3];
   for (int i = 0; i < rounds; i++)
      local[i] = table[i];
   if (flag != 0)
      unread = table[pick + slot] + stored[pick] + textureLod(layers[pick], vec2(0), 0);
   unread += local[gl_InstanceID] + table[0][pick];
   tint = colors[moved];
   gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
}
""",
)
FRAGMENT = glsl(
    "live.frag",
    """
layout(std430, binding = 0) readonly buffer In { uint packed_colors[]; };
flat in vec4 tint;
out vec4 color;
void main() { color = tint + unpackUnorm4x8(packed_colors[0]); }
""",
)
LIMITS = ["FRAGMENT_SHADER_STORAGE_BLOCKS", "SHADER_STORAGE_BUFFER_BINDINGS"]
LIMITS += ["FRAGMENT_UNIFORM_COMPONENTS", "FRAGMENT_ATOMIC_COUNTER_BUFFERS"]


def test(case):
    for words in None, "1", "all,lines":
        gl = case.start_gl(words)
        gl.use(VERTEX, FRAGMENT)
        gl.buffer([0x01020304])
        gl.draw()
        assert set(gl.pixels()) == {0x01020304}

        resources = gl.resources()
        assert not [name for name in resources if "pick" in name or "table" in name]
        case.expect_same("resources", resources)
        limits = [gl.get("GetIntegerv", f"GL_MAX_{name}")[0] for name in LIMITS]
        case.expect_same("limits", limits)
        binding = "GL_SHADER_STORAGE_BUFFER_BINDING"
        case.expect_same(
            "bindings", [gl.get("GetIntegeri_v", binding, i) for i in range(limits[1])]
        )
        case.expect_same("next name", gl.new("Buffers"))
