# SPDX-License-Identifier: MIT
"""The ways to configure Mesa.  Each has a build directory of its name."""

from dataclasses import dataclass
from pathlib import Path

# Every driver is configured; ninja builds those that a command needs.  Optional libraries are
# turned off, so that what happens to be installed does not change the build.
_COMMON = {
    "wrap_mode": "nofallback",
    "mesa:vulkan-drivers": "swrast,amd",
    "mesa:gallium-drivers": "llvmpipe,radeonsi,zink",
    "mesa:gpu-av": "enabled",
    "mesa:platforms": "x11,wayland",
    "mesa:glx": "dri",
    "mesa:egl": "enabled",
    "mesa:gbm": "enabled",
    "mesa:glvnd": "enabled",
    "mesa:llvm": "enabled",
    "mesa:amd-use-llvm": "false",
    "mesa:tools": "drm-shim",
    "mesa:video-codecs": "",
    "mesa:valgrind": "disabled",
    "mesa:libunwind": "disabled",
    "mesa:lmsensors": "disabled",
    "mesa:spirv-tools": "disabled",
    "mesa:xmlconfig": "enabled",
    "mesa:display-info": "disabled",
    "mesa:gallium-va": "disabled",
}
# Mesa asks for b_ndebug=if-release, which on a first configure beats the command line.
_RELEASE = {"buildtype": "release", **_COMMON, "optimization": "2", "b_ndebug": "true"}
_DEBUG = {**_COMMON, "debug": "false", "optimization": "1", "b_ndebug": "false"}


@dataclass(frozen=True)
class Sanitizer:
    runtime: str  # must be loaded before the application, which was built without it
    variable: str
    settings: str


@dataclass(frozen=True)
class Variant:
    name: str
    options: dict[str, str]
    sanitizer: Sanitizer | None = None


def _sanitized(kind: str) -> dict[str, str]:
    # Only our files get the flags, so Mesa's own come from ccache as compiled for "debug".
    flags = f"-fsanitize={kind},-fno-omit-frame-pointer,-g"
    return {**_DEBUG, "mesa:gpu-av-c-args": flags, "test-c-args": flags}


RELEASE = Variant("release", _RELEASE)
DEBUG = Variant("debug", _DEBUG)
PLAIN = Variant("plain", {**_DEBUG, "mesa:gpu-av": "disabled"})
# The runtime is also preloaded into interpreters and compilers, which leak by design.
ASAN = Variant(
    "asan", _sanitized("address"), Sanitizer("libasan.so", "ASAN_OPTIONS", "detect_leaks=0")
)
_TSAN_SETTINGS = f"halt_on_error=1 suppressions='{Path(__file__).resolve().parent / 'tsan.supp'}'"
TSAN = Variant(
    "tsan", _sanitized("thread"), Sanitizer("libtsan.so", "TSAN_OPTIONS", _TSAN_SETTINGS)
)

VARIANTS = {variant.name: variant for variant in (RELEASE, DEBUG, PLAIN, ASAN, TSAN)}
