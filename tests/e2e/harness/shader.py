# SPDX-License-Identifier: MIT
"""Shader sources, and their compilation into a cache."""

import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .errors import Failure

# A file name's extension, and its VkShaderStageFlagBits.
STAGES = {
    extension: 1 << bit
    for bit, extension in enumerate(
        ["vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh"]
        + ["rgen", "rahit", "rchit", "rmiss", "rint", "rcall"]
    )
}

# The GLSL extensions that are enabled for a source that contains their word.
_EXTENSIONS = {
    "#include": "GL_GOOGLE_include_directive",
    "[[": "GL_EXT_control_flow_attributes",
    **dict.fromkeys(["8_t", "16_t", "64_t"], "GL_EXT_shader_explicit_arithmetic_types"),
    "atomic": "GL_EXT_shader_atomic_int64",
    "buffer_reference": "GL_EXT_buffer_reference2",
    "coopmat": "GL_KHR_cooperative_matrix",
    "debugPrintfEXT": "GL_EXT_debug_printf",
    "demote": "GL_EXT_demote_to_helper_invocation",
    "gl_Scope": "GL_KHR_memory_scope_semantics",
    "Mesh": "GL_EXT_mesh_shader",
    "[];": "GL_EXT_nonuniform_qualifier",
    "nonuniformEXT": "GL_EXT_nonuniform_qualifier",
    "rayQuery": "GL_EXT_ray_query",
    "scalar": "GL_EXT_scalar_block_layout",
    "subgroup": "GL_KHR_shader_subgroup_arithmetic",
}


@dataclass(frozen=True, eq=False)
class Shader:
    """A shader called NAME.STAGE (GLSL), NAME.STAGE.hlsl or NAME.STAGE.spvasm.

    GLSL that lacks a #version line gets one, and the extensions that it uses.
    """

    name: str
    source: str
    debug: str = "-g"  # glslang's option; "" leaves debug information out
    optimize: bool = False
    validate: bool = True  # for assembly
    target: str = "vulkan1.3"
    entry: str = "main"
    includes: dict[str, str] = field(default_factory=dict)

    @property
    def stage(self) -> str:
        return self.name.split(".")[1]

    @property
    def files(self) -> dict[str, str]:
        """The text of each source file, as the compiler sees it."""
        text = self.source.lstrip("\n")
        if self.name.endswith(self.stage) and not text.startswith("#version"):
            extensions = {name for word, name in _EXTENSIONS.items() if word in text}
            if self.stage.startswith("r"):
                extensions.add("GL_EXT_ray_tracing")
            lines = [f"#extension {name} : require\n" for name in sorted(extensions)]
            text = "".join(["#version 460\n", *lines, text])
        return {self.name: text, **self.includes}

    def _commands(self) -> list[list[str]]:
        target = ["--target-env", self.target]
        if self.name.endswith(".spvasm"):
            commands = [["spirv-as", *target, self.name]]
            commands += [["spirv-val", *target, "out.spv"]] * self.validate
        else:
            hlsl = ["-D", "-e", self.entry] if self.name.endswith(".hlsl") else []
            options = [*target, *self.debug.split(), *hlsl, "-S", self.stage]
            commands = [["glslangValidator", "-V", *options, self.name, "-o", "out.spv"]]
        if self.optimize:
            commands.append(["spirv-opt", "-O", "--skip-validation", "out.spv", "-o", "out.spv"])
        return commands

    def compile(self, cache: Path) -> Path:
        """Return the SPIR-V file, compiling it unless the cache has it."""
        commands = self._commands()
        key = repr((self.files, commands, [_identity(command[0]) for command in commands]))
        spirv = cache / f"{self.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.spv"
        if spirv.exists():
            return spirv

        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as directory:
            for name, text in self.files.items():
                Path(directory, name).write_bytes(text.encode())
            # A preloaded sanitizer would make the compilers many times slower.
            env = {**os.environ, "LD_PRELOAD": ""}
            for command in commands:
                done = subprocess.run(
                    command, cwd=directory, env=env, capture_output=True, text=True
                )
                if done.returncode:
                    raise Failure(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
            Path(directory, "out.spv").replace(spirv)
        return spirv


@functools.cache
def _identity(program: str) -> tuple[str, int]:
    path = shutil.which(program)
    if not path:
        raise Failure(f"{program} is not on PATH")
    return path, Path(path).stat().st_size
