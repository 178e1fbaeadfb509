# SPDX-License-Identifier: MIT
"""The programs and libraries that the system must have, and installing them on Debian."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import apt, process
from .console import Error, bullets, say


@dataclass(frozen=True)
class Need:
    kind: Literal["program", "library", "Python module", "clang runtime"]
    name: str  # for a library, its pkg-config name
    package: str  # Debian's
    version: str = ""  # the oldest that will do

    def __str__(self) -> str:
        return f"{self.kind} {self.name}" + (f" {self.version} or later" if self.version else "")


BUILD = (
    Need("program", "cc", "gcc"),
    Need("program", "c++", "g++"),
    Need("program", "git", "git"),
    Need("program", "patch", "patch"),
    Need("program", "xz", "xz-utils"),
    Need("program", "meson", "meson", "1.4"),
    Need("program", "ninja", "ninja-build"),
    Need("program", "cmake", "cmake"),
    Need("program", "ccache", "ccache"),
    Need("program", "pkg-config", "pkgconf"),
    Need("program", "bison", "bison"),
    Need("program", "flex", "flex"),
    Need("program", "llvm-config", "llvm-19-dev", "19"),
    Need("program", "spirv-as", "spirv-tools"),
    Need("program", "vkcube", "vulkan-tools"),
    Need("program", "xvfb-run", "xvfb"),
    Need("program", "xauth", "xauth"),
    Need("program", "groff", "groff-base"),
    Need("Python module", "mako", "python3-mako"),
    Need("Python module", "packaging", "python3-packaging"),
    Need("Python module", "yaml", "python3-yaml"),
    Need("library", "libdrm", "libdrm-dev", "2.4.121"),
    Need("library", "vulkan", "libvulkan-dev"),
    Need("library", "SPIRV-Tools", "spirv-tools", "2022.1"),
    Need("library", "expat", "libexpat1-dev"),
    Need("library", "zlib", "zlib1g-dev"),
    Need("library", "libzstd", "libzstd-dev"),
    Need("library", "libelf", "libelf-dev"),
    Need("library", "libglvnd", "libglvnd-dev"),
    Need("library", "wayland-client", "libwayland-dev"),
    Need("library", "wayland-egl-backend", "libwayland-egl-backend-dev"),
    Need("library", "wayland-protocols", "wayland-protocols", "1.41"),
    Need("library", "x11", "libx11-dev"),
    Need("library", "x11-xcb", "libx11-xcb-dev"),
    Need("library", "xext", "libxext-dev"),
    Need("library", "xfixes", "libxfixes-dev"),
    Need("library", "xrandr", "libxrandr-dev"),
    Need("library", "xshmfence", "libxshmfence-dev"),
    Need("library", "xxf86vm", "libxxf86vm-dev"),
    Need("library", "xcb-dri2", "libxcb-dri2-0-dev"),
    Need("library", "xcb-dri3", "libxcb-dri3-dev"),
    Need("library", "xcb-glx", "libxcb-glx0-dev"),
    Need("library", "xcb-present", "libxcb-present-dev"),
    Need("library", "xcb-randr", "libxcb-randr0-dev"),
    Need("library", "xcb-shm", "libxcb-shm0-dev"),
    Need("library", "xcb-sync", "libxcb-sync-dev"),
    Need("library", "xcb-xfixes", "libxcb-xfixes0-dev"),
)

HTML_REPORT = (
    Need("Python module", "jinja2", "python3-jinja2"),
    Need("Python module", "pygments", "python3-pygments"),
)

# For the tests that open a report, and that present on Wayland.
DESKTOP = (Need("program", "chromium", "chromium"), Need("program", "weston", "weston"))

# By release, the packages that are new enough only in its backports.
_BACKPORTS = {"bookworm": ("meson", "wayland-protocols", "libdrm-dev")}


def search_path() -> str:
    """Return the build's PATH.

    It is not the user's: a version manager's shim for a Python that is not installed breaks
    Mesa's configuration, and another compiler from one shell to the next rebuilds everything.
    """
    system = "/usr/lib/llvm-19/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/bin"
    return ":".join(filter(None, [os.environ.get("GPU_AV_PATH"), system]))


def environment() -> dict[str, str]:
    """Return our environment, with the build's PATH."""
    return {**os.environ, "PATH": search_path()}


def at_least(text: str, version: str) -> bool:
    """Whether the first version number in the text is this one or later."""
    found = re.search(r"\d+(\.\d+)+", text)
    if found is None:
        return False
    return [int(n) for n in found[0].split(".")] >= [int(n) for n in version.split(".")]


def _is_met(need: Need) -> bool:
    env = environment()
    if need.kind == "clang runtime":
        directory = process.probe(["clang-19", "--print-resource-dir"], env)
        return directory is not None and any(Path(directory.strip()).rglob(f"{need.name}*"))
    if need.kind == "library":
        command = ["pkg-config", "--modversion", need.name]
    elif need.kind == "Python module":
        command = ["python3", "-c", f"import {need.name}"]
    elif need.version:
        command = [need.name, "--version"]
    else:
        return shutil.which(need.name, path=env["PATH"]) is not None
    output = process.probe(command, env)
    return output is not None and (not need.version or at_least(output, need.version))


def _describe(needs: list[Need]) -> str:
    return bullets([f"{need} (Debian's {need.package})" for need in needs])


def ensure(needs: tuple[Need, ...]) -> None:
    """Install what is missing, or on a distribution that is not based on Debian list it."""
    missing = [need for need in needs if not _is_met(need)]
    if not missing:
        return

    release = apt.debian_release()
    if release is None and not apt.is_derivative():
        raise Error(
            f"install these, then try again:{_describe(missing)}\n"
            f"Programs are looked for in {search_path()}; GPU_AV_PATH adds directories."
        )

    names = sorted({need.package for need in missing})
    backports = [name for name in names if name in _BACKPORTS.get(release or "", ())]
    how = "apt-get" if os.geteuid() == 0 else "apt-get, through sudo"
    say(f"installing with {how}: {' '.join(names)}")
    if backports:
        say(f"from {release}-backports, without adding it to apt's sources: {' '.join(backports)}")
    apt.install([name for name in names if name not in backports], backports)

    missing = [need for need in missing if not _is_met(need)]
    if missing:
        raise Error(
            f"still missing or too old after installing:{_describe(missing)}\n"
            "GPU_AV_PATH adds directories in which to look for programs."
        )
