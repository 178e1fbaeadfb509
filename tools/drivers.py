# SPDX-License-Identifier: MIT
"""For each driver, the targets to build and the variables that select it in a build directory."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from .console import Error
from .process import Environment
from .sources import MESA

_MESA = "subprojects/mesa/src"
_LAVAPIPE = f"{_MESA}/gallium/targets/lavapipe"
_RADV = f"{_MESA}/amd/vulkan"
_SHIM = f"{_MESA}/amd/drm-shim/libamdgpu_noop_drm_shim.so"
_GL_LIBRARIES = (
    f"{_MESA}/glx/libGLX_mesa.so.0.0.0",
    f"{_MESA}/egl/libEGL_mesa.so.0.0.0",
    f"{_MESA}/gbm/libgbm.so.1.0.0",
)
_GBM_BACKEND = f"{_MESA}/gbm/backends/dri/dri_gbm.so"
_EGL_VENDOR = f"{_MESA}/egl/devenv_glvnd_egl.json"
_EGL_VENDOR_DIRECTORIES = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"
_GALLIUM = f"{_MESA}/gallium/targets/dri/libgallium-{MESA.version}.so"
_CHIPS = "src/amd/common/amdgpu_devices.c"
_EXECUTED_CHIPS = ("gfx1201", "navi21", "navi31", "polaris10", "vega10")

DEMO = "examples/demo/demo"
E2E_PROGRAMS = ("tests/e2e/e2e-player", DEMO)
EXECUTOR = "tests/executor/libamdgpu_emu.so"
DRIRC = "src/util"  # in Mesa's source


def _other_egl_vendors() -> list[Path]:
    """Return the manifests that are not Mesa's.  NVIDIA's Vulkan driver needs its own."""
    listed = os.environ.get("__EGL_VENDOR_LIBRARY_DIRS", _EGL_VENDOR_DIRECTORIES)
    files = (file for name in listed.split(":") for file in sorted(Path(name).glob("*.json")))
    return [file for file in files if "mesa" not in file.name]


@dataclass(frozen=True)
class Driver:
    vulkan: str  # the library; empty leaves Vulkan to the system
    icd: str  # Mesa's manifest for it, which points into the build directory
    gallium: str | None = None  # the OpenGL driver; None leaves OpenGL to the system
    chip: str | None = None  # what the no-op amdgpu shim poses as
    emulated: bool = False  # whether the executor runs what is submitted to the shim

    @property
    def executes(self) -> bool:
        return self.emulated or not self.chip

    @property
    def _preloads(self) -> list[str]:
        return [EXECUTOR] * self.emulated + [_SHIM] * bool(self.chip)

    @property
    def targets(self) -> list[str]:
        targets = [self.vulkan, self.icd] if self.vulkan else []
        if self.gallium:
            targets += [*_GL_LIBRARIES, _GBM_BACKEND]
        return targets + self._preloads

    @property
    def without_gl(self) -> "Driver":
        return replace(self, gallium=None)

    @property
    def files(self) -> list[str]:
        """What it needs of a build directory in order to run."""
        return self.targets + ([_GALLIUM, _EGL_VENDOR] if self.gallium else [])

    def settings(self, build: Path, mesa: Path) -> dict[str, str]:
        """Return the variables to replace."""
        settings = {"DRIRC_CONFIGDIR": str(mesa / DRIRC)}
        if self.vulkan:
            settings |= {
                "VK_DRIVER_FILES": str(build / self.icd),
                "VK_ICD_FILENAMES": str(build / self.icd),  # loaders before 1.3.207
            }
        if self.gallium:
            vendors = [build / _EGL_VENDOR, *([] if self.vulkan else _other_egl_vendors())]
            settings |= {
                "__GLX_VENDOR_LIBRARY_NAME": "mesa",
                "__EGL_VENDOR_LIBRARY_FILENAMES": ":".join(map(str, vendors)),
                "GBM_BACKENDS_PATH": str((build / _GBM_BACKEND).parent),
                "GALLIUM_DRIVER": self.gallium,
            }
        if self.gallium and self.vulkan == _LAVAPIPE_FILES[0]:  # without it, zink refuses lavapipe
            settings["LIBGL_ALWAYS_SOFTWARE"] = "1"
        if self.gallium == "zink":  # without it, a build with assertions aborts
            settings["MESA_LOADER_DRIVER_OVERRIDE"] = "zink"
        if self.chip:
            settings["AMDGPU_GPU_ID"] = self.chip
        return settings

    def library_path(self, build: Path) -> list[str]:
        # libGLX_mesa has no run path to libgallium, and glvnd then takes the system's Mesa.
        libraries = (*_GL_LIBRARIES, _GALLIUM) if self.gallium else ()
        return [str((build / library).parent) for library in libraries]

    def preloads(self, build: Path) -> list[str]:
        return [str(build / library) for library in self._preloads]

    def check_chip(self, mesa: Path) -> None:
        """Refuse a chip that would make the shim abort, once there is a Mesa tree to ask."""
        if self.chip and (mesa / _CHIPS).exists():
            chips = re.findall(r'\.name = "(\w+)"', (mesa / _CHIPS).read_text())
            if self.chip not in chips:
                raise Error(f'unknown chip "{self.chip}"; the shim has {", ".join(sorted(chips))}')


_CPU = os.uname().machine
_LAVAPIPE_FILES = (f"{_LAVAPIPE}/libvulkan_lvp.so", f"{_LAVAPIPE}/lvp_devenv_icd.{_CPU}.json")
_RADV_FILES = (f"{_RADV}/libvulkan_radeon.so", f"{_RADV}/radeon_devenv_icd.{_CPU}.json")

LAVAPIPE_WITHOUT_GL = Driver(*_LAVAPIPE_FILES)
RADV = Driver(*_RADV_FILES)
RADV_SHIM = Driver(*_RADV_FILES, chip="renoir")
RADV_EMU = Driver(*_RADV_FILES, chip="navi21", emulated=True)

_BY_NAME = {
    "lavapipe": Driver(*_LAVAPIPE_FILES, gallium="llvmpipe"),
    "lavapipe-vulkan": LAVAPIPE_WITHOUT_GL,
    "zink": Driver(*_LAVAPIPE_FILES, gallium="zink"),
    "zink-gpu": Driver("", "", gallium="zink"),
    "radv": replace(RADV, gallium="radeonsi"),
    "radv-emu": replace(RADV_EMU, gallium="radeonsi"),
    "radv-shim": RADV_SHIM,
}
NAMES = "lavapipe, lavapipe-vulkan, radv, radv-emu[:CHIP], radv-shim[:CHIP], zink or zink-gpu"
INSTALLABLE = ("lavapipe", "lavapipe-vulkan", "zink", "zink-gpu", "radv")

# What "./gpu-av test" builds.  The tests find the first selected in their environment.
FOR_TESTS = (_BY_NAME["lavapipe"], RADV_EMU)


def switched_off(env: Environment) -> dict[str, str]:
    """Return the environment without the feature's variables."""
    ours = ("MESA_GPU_AV", "MESA_SHADER_TIME")
    return {name: value for name, value in env.items() if not name.startswith(ours)}


def by_name(name: str) -> Driver:
    base, _, chip = name.partition(":")
    if base == "radv-emu" and chip and chip.lower() not in _EXECUTED_CHIPS:
        raise Error(f'unknown chip "{chip}"; the executor has {", ".join(_EXECUTED_CHIPS)}')
    if base in ("radv-emu", "radv-shim") and chip:
        return replace(_BY_NAME[base], chip=chip.lower())
    if name not in _BY_NAME:
        raise Error(f'unknown driver "{name}"; choose {NAMES}')
    return _BY_NAME[name]
