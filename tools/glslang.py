# SPDX-License-Identifier: MIT
"""A glslang new enough for Mesa: the system's, or else one built from source."""

import os
import shutil
from pathlib import Path

from . import apt, packages, process, sources
from .console import Error, say
from .layout import Layout, locked

_PROGRAM = "glslangValidator"
_OLDEST = "12.2"

# Optimizing glslang would take minutes longer than it ever saves on our few shaders.
_CMAKE_OPTIONS = (
    "-DCMAKE_BUILD_TYPE=None",
    "-DCMAKE_CXX_FLAGS=-O0",
    "-DENABLE_OPT=0",
    "-DGLSLANG_TESTS=0",
    "-DBUILD_EXTERNAL=0",
    "-DENABLE_SPVREMAPPER=0",
)


def _own(layout: Layout) -> Path:
    return layout.cache / f"glslang-{sources.GLSLANG.version}" / "bin" / _PROGRAM


def _is_new_enough(program: str) -> bool:
    return packages.at_least(process.probe([program, "--version"]) or "", _OLDEST)


def _is_on(path: str) -> bool:
    """Whether any directory of this PATH has a glslang that is new enough."""
    found = (shutil.which(_PROGRAM, path=directory) for directory in path.split(":"))
    return any(map(_is_new_enough, {os.path.realpath(program) for program in found if program}))


def add_to_path(layout: Layout, path: str) -> str:
    """Put our glslang first on a PATH, if we had to build one and the PATH has no good one."""
    own = _own(layout)
    return f"{own.parent}:{path}" if own.exists() and not _is_on(path) else path


def _build(layout: Layout) -> None:
    own = _own(layout)
    source, build = own.parent.parent / "source", own.parent.parent / "build"
    env = packages.environment()

    say(f"building glslang {sources.GLSLANG.version}: the system has none from {_OLDEST} on")
    if not (build / "build.ninja").exists():
        sources.unpack(sources.fetch(sources.GLSLANG, layout.downloads), source)
        process.capture(["cmake", "-GNinja", "-S", source, "-B", build, *_CMAKE_OPTIONS], env)
    if not process.show(["ninja", "-C", build, "glslang-standalone"], env):
        raise Error("glslang failed to build")
    own.parent.mkdir(exist_ok=True)
    (build / "StandAlone" / "glslang").replace(own)
    shutil.rmtree(build)
    shutil.rmtree(source)


def ensure(layout: Layout) -> None:
    own = _own(layout)
    if own.exists() or _is_on(packages.search_path()):
        return
    if apt.debian_release() == "bookworm":
        with locked(own.parent.parent):
            if not own.exists():
                _build(layout)
    else:
        packages.ensure((packages.Need("program", _PROGRAM, "glslang-tools", _OLDEST),))
