#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Prints what each mode costs on the OpenGL driver that the environment selects."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from harness.expect import Expect
from harness.opengl import COVER, PLAYER, Gl, glsl
from harness.process import Process

MODES = ("0", "time", "checks", "1")

MATRICES = glsl(
    "matrices.comp",
    """
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) readonly buffer A { float a[]; };
layout(std430, binding = 1) readonly buffer B { float b[]; };
layout(std430, binding = 2) writeonly buffer C { float c[]; };
uniform int side;
void main() {
   uvec2 at = gl_GlobalInvocationID.xy;
   float sum = 0;
   for (int k = 0; k < side; k++)
      sum += a[at.y * side + k] * b[k * side + at.x];
   c[at.y * side + at.x] = sum;
}
""",
)
LIGHTS = glsl(
    "lights.frag",
    """
layout(std140, binding = 0) uniform Lights { vec4 lights[64]; };
uniform int count;
out vec4 color;
void main() {
   color = vec4(0);
   for (int i = 0; i < count; i++) {
      vec3 ray = lights[i].xyz - gl_FragCoord.xyz;
      color += pow(max(normalize(ray).z, 0.1), 9 + lights[i].w) / dot(ray, ray);
   }
}
""",
)
STENCIL = glsl(
    "stencil.comp",
    """
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) readonly buffer Source { float source[]; };
layout(std430, binding = 2) writeonly buffer Target { float target[]; };
uniform int side;
void main() {
   ivec2 at = ivec2(gl_GlobalInvocationID.xy);
   float sum = 0;
   for (int i = 0; i < 9; i++) {
      ivec2 near = clamp(at + ivec2(i % 3, i / 3) - 1, 0, side - 1);
      sum += source[near.y * side + near.x];
   }
   target[at.y * side + at.x] = sum / 9;
}
""",
)
PICK = glsl(
    "pick.frag",
    """
layout(std430, binding = 0) readonly buffer Colors { vec4 colors[]; };
uniform int pick;
out vec4 color;
void main() { color = colors[pick + int(gl_FragCoord.x) % 2]; }
""",
)
DRAW = ["glDrawArrays", "GL_TRIANGLES", 0, 3]


def storage(gl, kind, binding, size):
    gl.buffer([0], binding, kind)
    gl.BufferData(f"GL_{kind}_BUFFER", size, 0, "GL_STATIC_DRAW")
    gl.ClearBufferData(f"GL_{kind}_BUFFER", "GL_R32F", "GL_RED", "GL_FLOAT", 0)


def square(gl, shader, side):
    gl.use(shader)
    gl.set(side=side)
    for binding in range(3):
        storage(gl, "SHADER_STORAGE", binding, 4 * side * side)
    return [["glDispatchCompute", side // 16, side // 16, 1]]


def covered(gl, width, height):
    gl.BindRenderbuffer("GL_RENDERBUFFER", target := gl.new("Renderbuffers"))
    gl.RenderbufferStorage("GL_RENDERBUFFER", "GL_RGBA8", width, height)
    gl.BindFramebuffer("GL_FRAMEBUFFER", gl.new("Framebuffers"))
    gl.FramebufferRenderbuffer("GL_FRAMEBUFFER", "GL_COLOR_ATTACHMENT0", "GL_RENDERBUFFER", target)
    gl.Viewport(0, 0, width, height)
    return [DRAW]


def lit(gl, side, count):
    gl.use(COVER, LIGHTS)
    gl.set(count=count)
    storage(gl, "UNIFORM", 0, 1024)
    return covered(gl, side, side)


def failing(gl, side):
    gl.use(COVER, PICK)
    gl.set(pick=4)
    storage(gl, "SHADER_STORAGE", 0, 64)
    return 10, covered(gl, side * 15 // 8, side * 135 // 128)


WORKLOADS = {
    "matrix multiplication": lambda gl, side: (4, square(gl, MATRICES, side)),
    "a 3 x 3 stencil": lambda gl, side: (100, square(gl, STENCIL, side)),
    "64 lights": lambda gl, side: (4, lit(gl, side, 64)),
    "1 light": lambda gl, side: (40, lit(gl, side, 1)),
    "20,000 tiny draws": lambda gl, side: (20_000, lit(gl, 4, 1)),
    "a fault in every pixel": failing,
}


def measure(workload, args, directory):
    """Return each mode's median.  They take turns, so that a busy machine slows them alike."""
    runs = []
    for mode in MODES:
        env = os.environ | {"MESA_GPU_AV": mode, "MESA_SHADER_CACHE_DISABLE": "true"}
        process = Process([str(PLAYER)], directory / mode, env, 3600)
        gl = Gl(process, Expect(process, "log", False, True))
        runs.append((gl, workload(gl, args.side), []))

    for _ in range(1 + args.rounds):
        for gl, work, samples in runs:
            samples.append(gl.call("seconds", *work)[args.cpu])
    for gl, _, _ in runs:
        gl.exit()
    return [statistics.median(samples[1:]) for _, _, samples in runs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=256, help="of matrices and images")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, not wall time")
    args = parser.parse_args()

    print("| workload | off, ms |", " | ".join(f"`{mode}`" for mode in MODES[1:]), "|")
    print("| --- " * (1 + len(MODES)) + "|")
    for name, workload in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as directory:
            off, *others = measure(workload, args, Path(directory))
        ratios = " | ".join(f"{seconds / off:.2f}" for seconds in others)
        print(f"| {name} | {1000 * off:.1f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
