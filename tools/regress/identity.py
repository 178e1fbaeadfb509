# SPDX-License-Identifier: MIT
"""Tells whether the driver that an environment selects is still the same."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from .. import loader, process
from ..console import Error

# The variables that choose or steer Mesa's drivers, and piglit.
_SETTINGS = re.compile(
    r"(MESA|GALLIUM|GALLIVM|LP|LVP|ZINK|RADV|ACO|AMD|AMDGPU|NIR|LIBGL|VK|PIGLIT|EGL|__EGL|__GLX)_"
    r"|LD_(PRELOAD|LIBRARY_PATH)$"
)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def settings(env: process.Environment) -> dict[str, str]:
    return {name: value for name, value in env.items() if _SETTINGS.match(name)}


def driver_files(env: process.Environment) -> list[Path]:
    """Return the drivers that the environment names, and the libraries that they load."""
    drivers = []
    manifests = env.get("VK_DRIVER_FILES") or env.get("VK_ICD_FILENAMES") or ""
    for manifest in map(Path, manifests.split(":")):
        with suppress(OSError, ValueError, KeyError):  # the loader ignores such a manifest too
            drivers.append(
                manifest.parent / json.loads(manifest.read_text())["ICD"]["library_path"]
            )
    for directory in filter(None, env.get("LD_LIBRARY_PATH", "").split(":")):
        drivers += Path(directory).glob("lib*_mesa.so.0")

    files = {driver.resolve() for driver in drivers if driver.is_file()}
    loaded, missing = loader.dependencies(files, env)
    if missing:
        raise Error(f"the drivers cannot find {missing[0]}; tests would run on another driver")
    return sorted(files | loaded)
