# SPDX-License-Identifier: MIT
"""What a test does with OpenGL.  gl.Name(...) calls glName, and a string is an enum."""

import functools
import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .errors import Failure
from .expect import Expect
from .process import Process
from .resources import Data, pack
from .shader import Shader

PLAYER = Path(__file__).resolve().parents[2] / "gl" / "player.py"
SIDE = 16

_STAGES = {
    "vert": "VERTEX",
    "tesc": "TESS_CONTROL",
    "tese": "TESS_EVALUATION",
    "geom": "GEOMETRY",
    "frag": "FRAGMENT",
    "comp": "COMPUTE",
}
_INTERFACES = ("UNIFORM", "UNIFORM_BLOCK", "SHADER_STORAGE_BLOCK", "BUFFER_VARIABLE")
_REFERENCES = ["GL_REFERENCED_BY_VERTEX_SHADER", "GL_REFERENCED_BY_FRAGMENT_SHADER"]


def glsl(name: str, body: str, version: str = "450") -> Shader:
    return Shader(name, f"#version {version}\n{body.lstrip()}")


COVER = glsl(
    "cover.vert",
    "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }",
)
WHITE = glsl("white.frag", "out vec4 color; void main() { color = vec4(1); }")


def text(value: str) -> dict[str, str]:
    return {"bytes": value.encode().hex() + "00"}


def _words(data: str) -> list[int]:
    return [word for (word,) in struct.iter_unpack("I", bytes.fromhex(data))]


class Gl:
    """A process with a current context, which draws to a square of SIDE pixels."""

    def __init__(self, process: Process, expect: Expect, **context: Any):
        self.process, self.expect = process, expect
        self.program = 0
        self.display = self.call("eglGetPlatformDisplay", "EGL_PLATFORM_SURFACELESS_MESA", 0, 0)[0]
        self.call("eglInitialize", self.display, 0, 0)
        self.contexts: list[int] = []
        self.new_context(**context)

    def call(self, name: str, *arguments: Any) -> Any:
        """Return the result, and then each {"out": size} argument in hexadecimal."""
        return json.loads(self.process.ask(name, arguments=json.dumps(arguments)))

    def __getattr__(self, name: str) -> Any:
        return functools.partial(self.call, f"gl{name}")

    @property
    def driver(self) -> str:
        """The Gallium driver, as the log has it.  zink's name also has that of its device."""
        name = self.expect.records("start")[0]["driver"]
        return next((known for known in ("zink", "llvmpipe", "radeonsi") if known in name), name)

    def new_context(self, api: str = "core", robust: bool = False, shared: bool = False) -> None:
        attributes: list[Any] = ["EGL_CONTEXT_OPENGL_DEBUG", 1]
        if api == "es":
            attributes += ["EGL_CONTEXT_MAJOR_VERSION", 3, "EGL_CONTEXT_MINOR_VERSION", 1]
        elif api == "core":
            attributes += ["EGL_CONTEXT_MAJOR_VERSION", 4, "EGL_CONTEXT_MINOR_VERSION", 5]
        if robust:
            attributes += ["EGL_CONTEXT_OPENGL_ROBUST_ACCESS", 1]

        self.call("eglBindAPI", "EGL_OPENGL_ES_API" if api == "es" else "EGL_OPENGL_API")
        other = self.contexts[-1] if shared else 0
        (context,) = self.call(
            "eglCreateContext", self.display, 0, other, [*attributes, "EGL_NONE"]
        )
        if not context:
            raise Failure("eglCreateContext failed")
        self.contexts.append(context)
        self.call("eglMakeCurrent", self.display, 0, 0, context)

        self.DebugMessageCallback({"callback": 1}, 0)
        self.BindVertexArray(self.new("VertexArrays"))
        self.BindFramebuffer("GL_FRAMEBUFFER", self.new("Framebuffers"))
        for place, kind in (
            ("COLOR_ATTACHMENT0", "RGBA8"),
            ("DEPTH_ATTACHMENT", "DEPTH_COMPONENT24"),
        ):
            storage = self.new("Renderbuffers")
            self.BindRenderbuffer("GL_RENDERBUFFER", storage)
            self.RenderbufferStorage("GL_RENDERBUFFER", f"GL_{kind}", SIDE, SIDE)
            self.FramebufferRenderbuffer(
                "GL_FRAMEBUFFER", f"GL_{place}", "GL_RENDERBUFFER", storage
            )
        self.Viewport(0, 0, SIDE, SIDE)
        self.Clear("GL_COLOR_BUFFER_BIT")
        self.Clear("GL_DEPTH_BUFFER_BIT")

    def destroy_context(self, index: int) -> None:
        self.call("eglDestroyContext", self.display, self.contexts.pop(index))

    def exit(self, status: int = 0, tear_down: bool = True) -> None:
        if error := self.GetError()[0] & 0xFFFF:
            raise Failure(f"OpenGL has the error {error:#x}")
        if tear_down:
            self.call("eglMakeCurrent", self.display, 0, 0, 0)
            while self.contexts:
                self.destroy_context(0)
            self.call("eglTerminate", self.display)  # only this waits for the disk cache's writes
        if self.process.wait() != status:
            raise Failure(f"the exit status is {self.process.status}, not {status}")

    def get(self, name: str, *arguments: Any, count: int = 1) -> list[int]:
        """Call a function whose last argument receives integers."""
        return _words(self.call(f"gl{name}", *arguments, {"out": 4 * count})[1])

    def new(self, kind: str) -> int:
        return self.get(f"Gen{kind}", 1)[0]

    def create_program(self, label: str = "") -> int:
        self.program = self.CreateProgram()[0] & 0xFFFFFFFF
        if label:
            self.ObjectLabel("GL_PROGRAM", self.program, -1, text(label))
        return self.program

    def create_shader(self, shader: Shader) -> int:
        self.expect.shaders.append(shader)
        name = self.CreateShader(f"GL_{_STAGES[shader.stage]}_SHADER")[0] & 0xFFFFFFFF
        self.AttachShader(self.program, name)
        return name

    def use_linked(self) -> int:
        if not self.get("GetProgramiv", self.program, "GL_LINK_STATUS")[0]:
            log = self.GetProgramInfoLog(self.program, 999, 0, {"out": 999})[1]
            raise Failure(bytes.fromhex(log).rstrip(b"\0").decode())
        self.UseProgram(self.program)
        return self.program

    def use(self, *shaders: Shader, label: str = "", file_names: bool = True) -> int:
        """Link a program and make it current.  A shader object's label is its file's name."""
        self.create_program(label)
        for shader in shaders:
            name = self.create_shader(shader)
            if file_names:
                self.ObjectLabel("GL_SHADER", name, -1, text(shader.name))
            self.ShaderSource(name, 1, {"strings": [shader.source]}, 0)
            self.CompileShader(name)
            if not self.get("GetShaderiv", name, "GL_COMPILE_STATUS")[0]:
                raise Failure(f"{shader.name}: {self.call('messages')}")
        self.LinkProgram(self.program)
        return self.use_linked()

    def set(self, **uniforms: int) -> None:
        for name, value in uniforms.items():
            self.Uniform1i(self.GetUniformLocation(self.program, text(name))[0], value)

    def buffer(
        self, data: Data, binding: int = 0, kind: str = "SHADER_STORAGE", size: int = 0, at: int = 0
    ) -> int:
        """Make a buffer and bind it, or size bytes of it."""
        name, target = self.new("Buffers"), f"GL_{kind}_BUFFER"
        self.BindBufferBase(target, binding, name)
        self.BufferData(target, len(pack(data)), {"bytes": pack(data).hex()}, "GL_DYNAMIC_COPY")
        if size:
            self.BindBufferRange(target, binding, name, at, size)
        return name

    def texture(self, unit: int, color: int) -> int:
        name = self.get("CreateTextures", "GL_TEXTURE_2D", 1)[0]
        self.TextureStorage2D(name, 1, "GL_RGBA8", 1, 1)
        self.ClearTexImage(name, 0, "GL_RGBA", "GL_UNSIGNED_BYTE", [color])
        self.BindTextureUnit(unit, name)
        return name

    def dispatch(self, **uniforms: int) -> None:
        self.set(**uniforms)
        self.DispatchCompute(1, 1, 1)
        self.MemoryBarrier("GL_ALL_BARRIER_BITS")

    def draw(self, **uniforms: int) -> None:
        self.set(**uniforms)
        self.DrawArrays("GL_TRIANGLES", 0, 3)

    def read(self, buffer: int, count: int) -> list[int]:
        self.BindBuffer("GL_COPY_READ_BUFFER", buffer)
        (address,) = self.MapBufferRange("GL_COPY_READ_BUFFER", 0, 4 * count, "GL_MAP_READ_BIT")
        words = _words(self.call("peek", address, 4 * count))
        self.UnmapBuffer("GL_COPY_READ_BUFFER")
        return words

    def pixels(self) -> list[int]:
        area = (0, 0, SIDE, SIDE, "GL_RGBA", "GL_UNSIGNED_BYTE")
        return self.get("ReadPixels", *area, count=SIDE * SIDE)

    def messages(self, kind: str = "GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR") -> list[str]:
        wanted = self.call("enum", kind)
        return [message for found, _, message in self.call("messages") if found == wanted]

    def resources(self) -> dict[str, Sequence[int]]:
        """Return the program's active resources, each with the stages that refer to it."""
        found: dict[str, Sequence[int]] = {}
        for kind in (*_INTERFACES, "PROGRAM_INPUT", "PROGRAM_OUTPUT"):
            where = (self.program, f"GL_{kind}")
            for i in range(self.get("GetProgramInterfaceiv", *where, "GL_ACTIVE_RESOURCES")[0]):
                name = self.GetProgramResourceName(*where, i, 64, 0, {"out": 64})[1]
                key = f"{kind} {i} {bytes.fromhex(name).rstrip(bytes(1)).decode()}"
                found[key] = self.get(
                    "GetProgramResourceiv", *where, i, 2, _REFERENCES, 2, 0, count=2
                )
        return found
