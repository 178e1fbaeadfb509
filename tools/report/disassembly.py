# SPDX-License-Identifier: MIT
"""The instructions of a module that MESA_GPU_AV_SAVE wrote, from SPIRV-Tools' spirv-dis."""

import re
import shutil
import subprocess
from pathlib import Path

from . import sources

_INSTRUCTION = re.compile(r"^(.*?) *; 0x([0-9a-f]{8})\b.*$", re.MULTILINE)
_SECONDS = 60


class Unavailable(Exception):
    """Says why, and what would help."""


def instructions(digest: str, directory: Path | None) -> dict[int, str]:
    """Return each instruction's text by its byte offset."""
    module = sources.locate(directory, f"{digest}.spv")
    if not module:
        raise Unavailable("run with MESA_GPU_AV_SAVE=DIR, and give --source DIR")
    if not (program := shutil.which("spirv-dis")):
        raise Unavailable("install spirv-dis, which is in the package spirv-tools")

    command = [program, "--offsets", "--no-header", "--no-color", "--no-indent", str(module)]
    try:
        done = subprocess.run(command, capture_output=True, timeout=_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        raise Unavailable(f"replace {module}, which spirv-dis cannot read") from error
    text = done.stdout.decode(errors="replace")
    return {int(offset, 16): code for code, offset in _INSTRUCTION.findall(text)}
